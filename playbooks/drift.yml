---
- name: Find the nodes that site.yml would change
  hosts: pmem
  strategy: linear # the report waits for every host
  become: true
  gather_facts: false
  ignore_unreachable: true
  vars:
    __pmem_report_drift: true
  tasks:
    - name: Clear the results of earlier plays
      ansible.builtin.import_tasks: tasks/begin.yml

    - name: Plan, and note a failure
      block:
        - name: Read the node and plan it
          daxready.pmem.pmem_plan:
            variables: "{{ lookup('daxready.pmem.pmem_variables') }}"
          check_mode: true # so that it doesn't even turn on the kernel's counting of writes
          changed_when: false
          register: __pmem_planned

        - name: Keep the plan for the report
          ansible.builtin.set_fact:
            __pmem_plan: "{{ __pmem_planned.plan }}"
      rescue:
        - name: Record the failure for the report
          ansible.builtin.import_tasks: tasks/record_failure.yml

    - name: Report
      ansible.builtin.import_role:
        name: daxready.pmem.report
