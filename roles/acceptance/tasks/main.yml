---
- name: Prove that persistent memory survives a reboot
  tags: acceptance
  block:
    - name: Store the test patterns
      ansible.builtin.import_tasks: store.yml

    - name: Reboot, now that the test patterns are stored
      ansible.builtin.include_tasks: reboot.yml
      when: __pmem_trial.state == 'stored'

    - name: Set pmem_devices again, because a reboot can rename devices
      ansible.builtin.import_tasks: ../../_common/tasks/list_devices.yml
      when: not __pmem_reports_itself | default(false)

    - name: Certify the node, with the check survives-reboot
      ansible.builtin.import_role:
        name: daxready.pmem.validate
        tasks_from: certify
      vars:
        __pmem_acceptance: true
  always:
    - name: Put any failure into the report
      ansible.builtin.import_tasks: ../../_common/tasks/report_failure.yml
