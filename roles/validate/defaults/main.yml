---
pmem_waive: []
pmem_acknowledge: []
pmem_thresholds: {}
pmem_min_firmware: {}
pmem_validate_passive: false
pmem_validate_scratch: []
pmem_validate_timeout: 120
