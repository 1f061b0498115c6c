---
# Ansible waits on only as many hosts as it has forks, and a full run takes hours.
- name: Start a long benchmark on every node first
  daxready.pmem.pmem_run_benchmark:
    settings: "{{ __pmem_benchmark_settings }}"
    install_packages: "{{ pmem_install_packages }}"
    start_only: true
  when: pmem_benchmark_profile | string | trim | lower == 'full'

- name: Benchmark the node with the profile {{ pmem_benchmark_profile }}
  daxready.pmem.pmem_run_benchmark:
    settings: "{{ __pmem_benchmark_settings }}"
    install_packages: "{{ pmem_install_packages }}"
    directory: "{{ pmem_report_dir }}"
  register: __pmem_benchmark_run

- name: Keep the results for the report
  ansible.builtin.set_fact:
    pmem_benchmark: "{{ __pmem_benchmark_run.benchmark }}"
  when: __pmem_benchmark_run.benchmark is defined
