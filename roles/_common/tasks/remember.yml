---
- name: Remember the plan, and set pmem_devices
  ansible.builtin.set_fact:
    __pmem_plan: "{{ __pmem_result.plan }}"
    pmem_devices: "{{ __pmem_result.devices }}"
    pmem_reboot_required: "{{ __pmem_result.plan.needs_reboot and pmem_reboot_required | default(false) }}"
  when: __pmem_result.plan is defined
