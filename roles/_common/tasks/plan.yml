---
- name: Read the node and plan it
  daxready.pmem.pmem_plan:
    variables: "{{ lookup('daxready.pmem.pmem_variables') }}"
    teardown: "{{ __pmem_teardown | default(false) }}"
  register: __pmem_planned

- name: Remember the plan
  ansible.builtin.set_fact:
    __pmem_plan: "{{ __pmem_planned.plan }}"
    pmem_devices: "{{ __pmem_planned.devices }}"
