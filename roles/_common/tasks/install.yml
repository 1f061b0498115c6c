---
- name: Install the missing tools
  daxready.pmem.pmem_packages:
    tools: "{{ __pmem_plan.missing_tools }}"
  register: __pmem_result
  when: __pmem_plan.missing_tools | length > 0

- name: Plan again, now that the tools are installed
  ansible.builtin.include_tasks: "{{ role_path }}/../_common/tasks/plan.yml"
  when: __pmem_result is changed and not __pmem_plan.dry_run
