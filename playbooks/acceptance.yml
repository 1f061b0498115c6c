---
- name: Prove that persistent memory survives a reboot
  hosts: pmem
  strategy: linear # the report waits for every host
  become: true
  gather_facts: false
  ignore_unreachable: true
  tasks:
    - name: Clear the results of earlier plays
      ansible.builtin.import_tasks: tasks/begin.yml

    - name: Test, and note a failure
      block:
        - name: Store patterns, reboot and certify
          ansible.builtin.import_role:
            name: daxready.pmem.acceptance
      rescue:
        - name: Record the failure for the report
          ansible.builtin.import_tasks: tasks/record_failure.yml

    - name: Report
      ansible.builtin.import_role:
        name: daxready.pmem.report
