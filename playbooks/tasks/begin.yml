---
# An earlier play of the same run must not speak for this one.
- name: Start without a verdict
  ansible.builtin.set_fact:
    pmem_failure: null
    pmem_certificate: null
    pmem_benchmark: null
    __pmem_plan: null
