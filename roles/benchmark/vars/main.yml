---
__pmem_benchmark_settings:
  profile: "{{ pmem_benchmark_profile }}"
  suites: "{{ pmem_benchmark_suites }}"
  targets: "{{ pmem_benchmark_targets }}"
  compare: "{{ pmem_benchmark_compare }}"
  scratch: "{{ pmem_benchmark_scratch }}"
  floors: "{{ pmem_benchmark_floors }}"
  tolerance: "{{ pmem_benchmark_tolerance }}"
  seconds: "{{ pmem_benchmark_seconds }}"
  progress_seconds: "{{ pmem_benchmark_progress_seconds }}"
  reconnect_seconds: "{{ pmem_benchmark_reconnect_seconds }}"
