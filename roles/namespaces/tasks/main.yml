---
- name: Create, change and remove namespaces as declared
  ansible.builtin.import_role:
    name: daxready.pmem._common
    tasks_from: stage
  vars:
    __pmem_stage: namespaces
