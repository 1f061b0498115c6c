---
# `make reference` writes this file. A variable that isn't here has a meaning when it is left out.
pmem_allow_destroy: []
pmem_wipe: zero
pmem_install_packages: true
pmem_lock_timeout: 300
