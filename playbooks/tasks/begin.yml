---
# An earlier play of the same run must not speak for this one.
- name: Clear the results of earlier plays
  ansible.builtin.set_fact:
    pmem_failure: null
    pmem_certificate: null
    pmem_benchmark: null
    __pmem_plan: null
