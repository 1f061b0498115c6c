---
- name: Bring filesystems, mounts and links into line
  ansible.builtin.import_role:
    name: daxready.pmem.preflight
    tasks_from: stage
  vars:
    __pmem_stage: filesystems
