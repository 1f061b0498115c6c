---
# Otherwise the report could show an earlier play's results as this play's.
- name: Clear the results of earlier plays
  ansible.builtin.set_fact:
    pmem_failure: null
    pmem_certificate: null
    pmem_benchmark: null
    __pmem_plan: null
    __pmem_result: {}
    __pmem_previewed: []
  run_once: true # noqa: run-once[task] it sets them for every host of the batch
  tags: always
