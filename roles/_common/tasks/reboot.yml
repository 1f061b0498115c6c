---
- name: Reboot
  daxready.pmem.pmem_reboot:
    reboot_command: reboot  # the default, shutdown, fails where logind isn't running
    reboot_timeout: "{{ pmem_reboot_timeout | int }}"
    variables: "{{ lookup('daxready.pmem.pmem_variables') }}"
    operation: "{{ __pmem_rebooting_for | default('provision') }}"
  throttle: "{{ pmem_reboot_batch | int }}"
  register: __pmem_reboot
  ignore_errors: true
  ignore_unreachable: true

- name: Stop if another node did not come back from its reboot
  daxready.pmem.pmem_stop:
    outcome: "{{ __pmem_held_back_outcome }}"
    msg: "{{ __pmem_before_reboot }}, but {{ __pmem_reboot.msg }}. Find out why, and then run again."
  register: __pmem_result
  when: __pmem_reboot.held_back | default(false)

- name: Stop if other work on the node is in the way of the reboot
  daxready.pmem.pmem_stop:
    outcome: "{{ __pmem_reboot.outcome }}"
    codes: "{{ __pmem_reboot.codes | default(omit) }}"
    msg: "{{ __pmem_before_reboot }}, but the node was not rebooted. {{ __pmem_reboot.msg }}"
  register: __pmem_result
  when: __pmem_reboot.outcome is defined

- name: Stop if this node did not come back from its reboot
  daxready.pmem.pmem_stop:
    outcome: "{{ 'unreachable' if __pmem_reboot is unreachable or __pmem_reboot.rebooted | default(false) else 'error' }}"
    msg: >-
      {{ __pmem_before_reboot }}, but the reboot did not finish: {{ __pmem_reboot.msg | default('no answer') }}.
      Look at the node's console, and run again once it has booted. pmem_reboot_timeout is {{ pmem_reboot_timeout }} s.
  register: __pmem_result
  when: __pmem_reboot is failed or __pmem_reboot is unreachable

- name: Set pmem_reboot_required to false
  ansible.builtin.set_fact:
    pmem_reboot_required: false
