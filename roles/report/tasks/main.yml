---
- name: Report on the nodes
  tags: report
  block:
    # Not in the report's run_once task: only a task that runs for the host sees its variables with full precedence.
    - name: Read pmem_waive for each benchmarked node
      ansible.builtin.set_fact:
        __pmem_report_waive: "{{ pmem_waive | default([]) }}"
      when: pmem_benchmark | default(none) is not none

    - name: Write the report, and fail the nodes that need attention
      ansible.builtin.import_tasks: fleet.yml
