---
- name: Stop if daxready may not reboot this node
  daxready.pmem.pmem_stop:
    outcome: reboot-required
    msg: The goal is written. Reboot the node, and run again to finish.
  when: __pmem_plan.allow_reboot != 'yes' or __pmem_plan.is_controller

- name: Reboot
  ansible.builtin.import_role:
    name: daxready.pmem._common
    tasks_from: reboot
  vars:
    __pmem_before_reboot: The goal is written
    __pmem_held_back_outcome: reboot-required

- name: Read the regions after the reboot
  ansible.builtin.import_role:
    name: daxready.pmem._common
    tasks_from: plan

- name: Stop if the BIOS did not apply the goals
  daxready.pmem.pmem_stop:
    outcome: error
    msg: >-
      The node still needs a goal after its reboot, and is not rebooted again.
      See `ipmctl start -diagnostic Config`, and whether /var/lib/daxready survives a reboot.
  when: __pmem_plan.needs_reboot

- name: Note that the goals were applied
  ansible.builtin.import_role:
    name: daxready.pmem._common
    tasks_from: stage
  vars:
    __pmem_stage: regions
