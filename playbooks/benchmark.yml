---
- name: Benchmark persistent memory
  hosts: pmem
  strategy: linear # the report waits for every host
  become: true
  gather_facts: false
  ignore_unreachable: true
  tasks:
    - name: Clear the results of earlier plays
      ansible.builtin.import_tasks: tasks/begin.yml

    - name: Certify and benchmark
      block:
        - name: Certify
          ansible.builtin.import_role:
            name: daxready.pmem.validate
        - name: Benchmark
          ansible.builtin.import_role:
            name: daxready.pmem.benchmark
      rescue:
        - name: Record the failure for the report
          ansible.builtin.import_tasks: tasks/record_failure.yml

    - name: Report
      ansible.builtin.import_role:
        name: daxready.pmem.report
