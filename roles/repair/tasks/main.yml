---
- name: Repair media errors
  tags: repair
  block:
    - name: Clear pmem_certificate from earlier tasks
      ansible.builtin.set_fact:
        pmem_certificate: null

    - name: Find, record and clear the errors
      ansible.builtin.import_tasks: repair.yml

    - name: Set pmem_devices
      ansible.builtin.import_tasks: ../../_common/tasks/list_devices.yml
      when: not __pmem_reports_itself | default(false)

    - name: Certify the node
      ansible.builtin.import_role:
        name: daxready.pmem.validate
        tasks_from: certify
  always:
    - name: Put any failure into the report
      ansible.builtin.import_tasks: ../../_common/tasks/report_failure.yml
