---
- name: Clear the results of earlier plays
  ansible.builtin.import_tasks: ../../_common/tasks/begin.yml

- name: Provision and certify
  vars:
    __pmem_will_certify: "{{ 'validate' not in ansible_skip_tags }}"
  block:
    - name: Provision the node
      ansible.builtin.import_tasks: provision.yml

    - name: Certify the node
      ansible.builtin.import_role:
        name: daxready.pmem.validate
        tasks_from: certify
      tags: validate
  rescue:
    - name: Record the failure for the report
      ansible.builtin.import_tasks: ../../_common/tasks/record_failure.yml

- name: Report
  ansible.builtin.import_role:
    name: daxready.pmem.report
    tasks_from: fleet
  tags: [always, report]
