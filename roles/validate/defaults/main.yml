---
# `make reference` writes this file. A variable that isn't here has a meaning when it is left out.
pmem_waive: []
pmem_acknowledge: []
pmem_thresholds: {}
pmem_min_firmware: {}
pmem_validate_passive: false
pmem_validate_scratch: []
pmem_validate_timeout: 120
