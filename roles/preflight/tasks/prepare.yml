---
- name: Show the plan
  ansible.builtin.debug:
    msg: "{{ __pmem_plan.steps }}"
  when: __pmem_plan.steps | length > 0

- name: Install the tools that the plan needs
  ansible.builtin.import_tasks: ../../_common/tasks/install.yml
