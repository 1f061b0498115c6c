---
- name: Check and plan
  ansible.builtin.import_role:
    name: daxready.pmem.preflight
    tasks_from: plan
  tags: preflight

# Included, so that a node with nothing to change costs the controller one task, and not thirty.
# The tasks inside have their own tags. There is no plan if the tags leave preflight out.
- name: Apply the planned changes
  ansible.builtin.include_tasks: stages.yml
  when: __pmem_plan | default(none) is none or (__pmem_plan.steps + __pmem_plan.missing_tools) | length > 0
  tags: always
