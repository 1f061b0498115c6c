---
- name: Plan the node
  ansible.builtin.import_tasks: plan.yml

- name: Show the plan
  ansible.builtin.debug:
    msg: "{{ __pmem_plan.steps }}"
  when: __pmem_plan.steps | length > 0 and not (ansible_check_mode and ansible_diff_mode)

- name: Get the missing tools
  ansible.builtin.include_tasks: install.yml
  when: __pmem_plan.missing_tools | length > 0 and not ansible_check_mode
