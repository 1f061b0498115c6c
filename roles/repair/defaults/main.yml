---
# `make reference` writes this file. A variable that isn't here has a meaning when it is left out.
pmem_allow_clear_errors: []
pmem_scrub: true
pmem_scrub_timeout: 86400
pmem_search_timeout: 600
