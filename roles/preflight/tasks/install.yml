---
- name: Install the packages
  daxready.pmem.pmem_packages:
    tools: "{{ __pmem_plan.missing_tools }}"

- name: Plan again with the tools
  ansible.builtin.import_role:
    name: daxready.pmem._common
    tasks_from: plan
