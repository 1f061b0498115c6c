---
# `make reference` writes this file. A variable that isn't here has a meaning when it is left out.
pmem_install_packages: true
pmem_benchmark_profile: quick
pmem_benchmark_suites: []
pmem_benchmark_targets: []
pmem_benchmark_compare: []
pmem_benchmark_scratch: []
pmem_benchmark_floors: {}
pmem_benchmark_tolerance: 15
pmem_benchmark_progress_seconds: 120
pmem_benchmark_reconnect_seconds: 300
pmem_report_dir: reports
