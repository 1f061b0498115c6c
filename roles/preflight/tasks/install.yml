---
# A freshly installed Debian often has no package lists yet, and only the apt module can fetch them.
- name: Install the packages with apt
  ansible.builtin.apt:
    name: "{{ __pmem_missing_packages }}"
    update_cache: true
    install_recommends: false
  when: __pmem_plan.family == 'debian'

- name: Install the packages
  ansible.builtin.package:
    name: "{{ __pmem_missing_packages }}"
  when: __pmem_plan.family != 'debian'

- name: Plan again with the tools
  ansible.builtin.import_role:
    name: daxready.pmem._common
    tasks_from: plan
