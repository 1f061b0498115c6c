---
- name: Provision and certify persistent memory
  hosts: pmem
  strategy: linear # the report waits for every host
  become: true
  gather_facts: false
  ignore_unreachable: true
  tasks:
    - name: Clear the results of earlier plays
      ansible.builtin.import_tasks: tasks/begin.yml

    - name: Provision and certify
      block:
        - name: Check and plan
          ansible.builtin.import_role:
            name: daxready.pmem.preflight
        - name: Regions
          ansible.builtin.import_role:
            name: daxready.pmem.regions
        - name: Namespaces
          ansible.builtin.import_role:
            name: daxready.pmem.namespaces
        - name: Filesystems
          ansible.builtin.import_role:
            name: daxready.pmem.filesystems
        - name: Certify
          ansible.builtin.import_role:
            name: daxready.pmem.validate
      rescue:
        - name: Record the failure for the report
          ansible.builtin.import_tasks: tasks/record_failure.yml

    - name: Report
      ansible.builtin.import_role:
        name: daxready.pmem.report
