---
pmem_allow_clear_errors: []
pmem_scrub: true
pmem_scrub_timeout: 86400
pmem_search_timeout: 600
