---
- name: Make the declared filesystems, mounts and links
  ansible.builtin.import_role:
    name: daxready.pmem._common
    tasks_from: stage
  vars:
    __pmem_stage: filesystems
