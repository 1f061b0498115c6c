---
# Built first, so that a build error stops the run before any node is changed.
- name: Build the validator on the controller
  ansible.builtin.set_fact:
    __pmem_programs: "{{ query('daxready.pmem.pmem_program', 'pmem-validate', 'pmem-bench') }}"
  run_once: true # noqa: run-once[task] it is the same for every host
  when: __pmem_will_certify | default('daxready.pmem.validate' in ansible_role_names)

- name: Plan the changes
  ansible.builtin.import_tasks: ../../_common/tasks/plan.yml
