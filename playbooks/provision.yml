---
- name: Provision persistent memory
  hosts: "{{ pmem_hosts | default('pmem') }}"
  strategy: linear # the report waits for every host
  become: true
  gather_facts: false
  ignore_unreachable: true
  vars:
    __pmem_report_files: false
  tasks:
    - name: Clear the results of earlier plays
      ansible.builtin.import_tasks: ../roles/_common/tasks/begin.yml

    - name: Provision
      block:
        - name: Plan and apply the changes
          ansible.builtin.import_role:
            name: daxready.pmem.site
            tasks_from: provision
      rescue:
        - name: Record the failure for the report
          ansible.builtin.import_tasks: ../roles/_common/tasks/record_failure.yml

    - name: Report
      ansible.builtin.import_role:
        name: daxready.pmem.report
      tags: always
