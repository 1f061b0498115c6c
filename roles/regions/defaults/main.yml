---
# `make reference` writes this file. A variable that isn't here has a meaning when it is left out.
pmem_allow_reboot: false
pmem_reboot_batch: 1
pmem_reboot_timeout: 1800
