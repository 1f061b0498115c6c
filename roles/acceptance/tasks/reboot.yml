---
- name: Stop if you must reboot the node yourself
  daxready.pmem.pmem_stop:
    outcome: reboot-required
    msg: The test patterns are stored. Reboot the node or cut its power, and run acceptance.yml again within 7 days.
  register: __pmem_result
  when: __pmem_trial.deferred

- name: Reboot, and remove the test patterns if the reboot does not happen
  block:
    - name: Reboot
      ansible.builtin.import_tasks: ../../_common/tasks/reboot.yml
      vars:
        __pmem_before_reboot: The reboot test was started
        __pmem_rebooting_for: acceptance
        __pmem_held_back_outcome: refused
  always:
    - name: Remove the test patterns if the node was not rebooted
      daxready.pmem.pmem_acceptance:
        variables: "{{ lookup('daxready.pmem.pmem_variables') }}"
        timeout: "{{ pmem_validate_timeout }}"
        discard: true
      when: __pmem_reboot is not unreachable and not __pmem_reboot.rebooted | default(false)

    - name: Set pmem_reboot_required to false if the node was not rebooted
      ansible.builtin.set_fact:
        pmem_reboot_required: false
      when: __pmem_reboot is not unreachable and not __pmem_reboot.rebooted | default(false)
