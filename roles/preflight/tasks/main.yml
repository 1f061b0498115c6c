---
- name: Plan the node
  ansible.builtin.import_role:
    name: daxready.pmem._common
    tasks_from: plan

- name: Show the plan
  ansible.builtin.debug:
    msg: "{{ __pmem_plan.steps }}"
  when: __pmem_plan.steps | length > 0 and not (ansible_check_mode and ansible_diff_mode)

- name: Install the missing tools
  ansible.builtin.include_tasks: install.yml
  when: __pmem_plan.missing_tools | length > 0 and not ansible_check_mode
