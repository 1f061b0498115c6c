---
- name: Put the failure into the report
  daxready.pmem.pmem_report:
    directory: "{{ pmem_report_dir | default('reports') }}"
    keep: "{{ pmem_report_keep | default(30) }}"
    only_after_failure: true
  run_once: true # noqa: run-once[task] it looks at every host
  become: false
