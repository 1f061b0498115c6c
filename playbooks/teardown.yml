---
- name: Remove the declared namespaces (this is not sanitising)
  hosts: pmem
  strategy: linear # the report waits for every host
  become: true
  gather_facts: false
  ignore_unreachable: true
  vars:
    __pmem_report_files: false
    __pmem_teardown: true
  tasks:
    - name: Clear the results of earlier plays
      ansible.builtin.import_tasks: tasks/begin.yml

    - name: Remove the namespaces and their mounts
      block:
        - name: Check and plan
          ansible.builtin.import_role:
            name: daxready.pmem.preflight
        - name: Namespaces
          ansible.builtin.import_role:
            name: daxready.pmem.namespaces
        - name: Filesystems
          ansible.builtin.import_role:
            name: daxready.pmem.filesystems
      rescue:
        - name: Record the failure for the report
          ansible.builtin.import_tasks: tasks/record_failure.yml

    - name: Report
      ansible.builtin.import_role:
        name: daxready.pmem.report
