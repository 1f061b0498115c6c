---
- name: Check the reboot settings before a goal is written
  daxready.pmem.pmem_stop:
    outcome: refused
    msg: >-
      pmem_reboot_batch ({{ pmem_reboot_batch }}) and pmem_reboot_timeout ({{ pmem_reboot_timeout }})
      must each be 1 or more.
  when: __pmem_plan.needs_reboot and (pmem_reboot_batch | int < 1 or pmem_reboot_timeout | int < 1)

- name: Write the goals
  ansible.builtin.import_role:
    name: daxready.pmem._common
    tasks_from: stage
  vars:
    __pmem_stage: regions

- name: Note whether the node is left waiting for a reboot
  ansible.builtin.set_fact:
    pmem_reboot_required: "{{ __pmem_plan.needs_reboot and not ansible_check_mode }}"

# Included, not imported: the condition must not be judged again after the new plan.
- name: Reboot so that the BIOS applies the goals
  ansible.builtin.include_tasks: reboot.yml
  when: __pmem_plan.needs_reboot and not ansible_check_mode
