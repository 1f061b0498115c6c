---
# The same as in the roles regions and validate.
pmem_allow_reboot: false
pmem_reboot_batch: 1
pmem_reboot_timeout: 1800
pmem_validate_scratch: []
pmem_validate_timeout: 120
