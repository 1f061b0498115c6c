---
- name: Stop if the reboot is left to the operator
  daxready.pmem.pmem_stop:
    outcome: reboot-required
    msg: The patterns are stored. Reboot the node or cut its power, and run acceptance.yml again within 7 days.
  when: __pmem_trial.deferred

- name: Reboot, or else leave no pattern behind
  block:
    - name: Reboot
      ansible.builtin.import_role:
        name: daxready.pmem._common
        tasks_from: reboot
      vars:
        __pmem_before_reboot: The test was begun
        __pmem_held_back_outcome: refused
  always:
    - name: Clear the patterns off a node that was left running
      daxready.pmem.pmem_acceptance:
        variables: "{{ lookup('daxready.pmem.pmem_variables') }}"
        sha256: "{{ lookup('daxready.pmem.pmem_program', 'pmem-validate').sha256 }}"
        timeout: "{{ pmem_validate_timeout }}"
        discard: true
      when: __pmem_reboot is not unreachable and not __pmem_reboot.rebooted | default(false)

    - name: Note that a node that was left running needs no reboot
      ansible.builtin.set_fact:
        pmem_reboot_required: false
      when: __pmem_reboot is not unreachable and not __pmem_reboot.rebooted | default(false)
