---
__pmem_benchmark_settings: "{{ lookup('daxready.pmem.pmem_variables', 'benchmark') }}"
