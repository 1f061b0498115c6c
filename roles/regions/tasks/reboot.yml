---
- name: Stop if daxready may not reboot this node
  daxready.pmem.pmem_stop:
    outcome: reboot-required
    msg: The goal is written. Reboot the node, and run again to finish.
  when: __pmem_plan.allow_reboot != 'yes' or __pmem_plan.is_controller

- name: Reboot
  ansible.builtin.reboot:
    reboot_command: reboot  # the default, shutdown, fails where logind isn't running
    reboot_timeout: "{{ pmem_reboot_timeout | int }}"
  throttle: "{{ pmem_reboot_batch | int }}"
  register: __pmem_reboot
  ignore_errors: true
  ignore_unreachable: true

- name: Stop if the node did not come back
  daxready.pmem.pmem_stop:
    outcome: "{{ 'unreachable' if __pmem_reboot is unreachable or __pmem_reboot.rebooted | default(false) else 'error' }}"
    msg: >-
      The goal is written, but the reboot did not finish: {{ __pmem_reboot.msg | default('no answer') }}.
      Look at the node's console, and run again once it has booted. pmem_reboot_timeout is {{ pmem_reboot_timeout }} s.
  when: __pmem_reboot is failed or __pmem_reboot is unreachable

- name: Note that the reboot is done
  ansible.builtin.set_fact:
    pmem_reboot_required: false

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
