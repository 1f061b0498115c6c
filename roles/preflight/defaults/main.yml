---
# pmem_namespaces has no default here: left out, it means one fsdax namespace on each region.
pmem_allow_destroy: []
pmem_wipe: signatures
pmem_install_packages: true
pmem_lock_timeout: 300
