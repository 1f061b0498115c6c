---
- name: List the declared namespaces
  daxready.pmem.pmem_list_devices:
    layout: >-
      {{ lookup('daxready.pmem.pmem_variables', 'layout') if pmem_namespaces | default(none) is not none else {} }}
  register: __pmem_result

- name: Set pmem_devices
  ansible.builtin.set_fact:
    pmem_devices: "{{ __pmem_result.devices }}"
