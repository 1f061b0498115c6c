---
- name: Report on all nodes
  become: false
  module_defaults:
    daxready.pmem.pmem_report:
      directory: "{{ pmem_report_dir }}"
      keep: "{{ pmem_report_keep }}"
      write_files: "{{ __pmem_report_files | default(true) }}"
      drift: "{{ __pmem_report_drift | default(false) }}"
  block:
    - name: Write the report
      daxready.pmem.pmem_report:
      run_once: true # noqa: run-once[task] the playbooks use the linear strategy
      register: __pmem_report

    - name: Show the summary, and fail the nodes that need attention
      daxready.pmem.pmem_report:
        enforce: __pmem_report
