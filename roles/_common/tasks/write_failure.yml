---
- name: Put the failure into the report
  daxready.pmem.pmem_report:
    directory: "{{ pmem_report_dir | default(omit) }}"
    keep: "{{ pmem_report_keep | default(omit) }}"
    only_after_failure: true
  run_once: true # noqa: run-once[task] it looks at every host
  become: false
