---
- name: Certify persistent memory
  tags: validate
  block:
    - name: Clear pmem_certificate from earlier tasks
      ansible.builtin.set_fact:
        pmem_certificate: null

    - name: Set pmem_devices if it is not set yet
      ansible.builtin.import_tasks: ../../_common/tasks/list_devices.yml
      when: pmem_devices is not defined and not __pmem_reports_itself | default(false)

    - name: Certify the node
      ansible.builtin.import_tasks: certify.yml
  always:
    - name: Put any failure into the report
      ansible.builtin.import_tasks: ../../_common/tasks/report_failure.yml
