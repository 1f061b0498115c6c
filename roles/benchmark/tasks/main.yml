---
- name: Benchmark persistent memory
  tags: benchmark
  block:
    - name: Set pmem_devices if it is not set yet
      ansible.builtin.import_tasks: ../../_common/tasks/list_devices.yml
      when: pmem_devices is not defined and not __pmem_reports_itself | default(false)

    # Ansible waits on only as many hosts as it has forks, and a full run takes hours.
    - name: Start the full benchmark on all nodes, before waiting for any
      daxready.pmem.pmem_run_benchmark:
        settings: "{{ __pmem_benchmark_settings }}"
        variables: "{{ lookup('daxready.pmem.pmem_variables') }}"
        install_packages: "{{ pmem_install_packages }}"
        start_only: true
      register: __pmem_result
      when: pmem_benchmark_profile | string | trim | lower == 'full'

    - name: Benchmark the node with the profile {{ pmem_benchmark_profile }}
      daxready.pmem.pmem_run_benchmark:
        settings: "{{ __pmem_benchmark_settings }}"
        variables: "{{ lookup('daxready.pmem.pmem_variables') }}"
        install_packages: "{{ pmem_install_packages }}"
        directory: "{{ pmem_report_dir }}"
      register: __pmem_result

    - name: Keep the results for the report
      ansible.builtin.set_fact:
        pmem_benchmark: "{{ __pmem_result.benchmark }}"
      when: __pmem_result.benchmark is defined
  always:
    - name: Put any failure into the report
      ansible.builtin.import_tasks: ../../_common/tasks/report_failure.yml
