---
- name: Check the variables and the node
  tags: preflight
  block:
    - name: Plan the changes
      ansible.builtin.import_tasks: ../../_common/tasks/plan.yml
      vars:
        __pmem_certifies: "{{ 'daxready.pmem.validate' in ansible_role_names }}"

    - name: Show the plan, and install the tools that it needs
      ansible.builtin.import_tasks: prepare.yml
  always:
    - name: Put any failure into the report
      ansible.builtin.import_tasks: ../../_common/tasks/report_failure.yml
