---
- name: Carry out the stage {{ __pmem_stage }}
  daxready.pmem.pmem_apply:
    stage: "{{ __pmem_stage }}"
    variables: "{{ lookup('daxready.pmem.pmem_variables') }}"
    teardown: "{{ __pmem_teardown | default(false) }}"
  register: __pmem_applied
  when: not ansible_check_mode and (__pmem_plan | default(none) is none or __pmem_plan.stages[__pmem_stage] > 0)

- name: Remember the steps that remain after the stage {{ __pmem_stage }}
  ansible.builtin.set_fact:
    __pmem_plan: "{{ __pmem_applied.plan }}"
    pmem_devices: "{{ __pmem_applied.devices }}"
  when: __pmem_applied.plan is defined
