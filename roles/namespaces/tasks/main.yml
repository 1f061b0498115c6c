---
- name: Bring labels and namespaces into line
  ansible.builtin.import_role:
    name: daxready.pmem.preflight
    tasks_from: stage
  vars:
    __pmem_stage: namespaces
