---
- name: Report on all nodes
  run_once: true # noqa: run-once[task] the playbooks use the linear strategy
  become: false
  block:
    - name: Write the report
      daxready.pmem.pmem_report:
        directory: "{{ pmem_report_dir }}"
        keep: "{{ pmem_report_keep }}"
        write_files: "{{ __pmem_report_files | default(true) }}"
        drift: "{{ __pmem_report_drift | default(false) }}"
      register: __pmem_report

    - name: Show the summary
      ansible.builtin.debug:
        msg: "{{ __pmem_report.summary }}"

    - name: Publish the verdicts as the statistic pmem_verdicts
      ansible.builtin.set_stats:
        data:
          pmem_verdicts: "{{ __pmem_report.verdicts }}"
        aggregate: false
