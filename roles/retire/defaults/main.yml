---
# pmem_sanitize has no default here: left out, an unfinished erasure keeps its method.
pmem_allow_sanitize: []
pmem_install_packages: true
pmem_lock_timeout: 300
pmem_report_dir: reports
