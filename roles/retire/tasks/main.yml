---
- name: Retire the node
  tags: retire
  module_defaults:
    daxready.pmem.pmem_retire:
      variables: "{{ lookup('daxready.pmem.pmem_variables') }}"
      directory: "{{ pmem_report_dir }}"
  block:
    - name: Check that the node can be erased, and plan the erasure
      daxready.pmem.pmem_retire:
        step: plan
      register: __pmem_result

    - name: Show the plan
      ansible.builtin.debug:
        msg: "{{ __pmem_result.plan.steps }}"

    - name: Keep the steps for the summary of a preview
      ansible.builtin.set_fact:
        __pmem_plan: "{{ __pmem_result.plan }}"
      when: ansible_check_mode and __pmem_result is changed # noqa: no-handler

    - name: Install the tools that the erasure needs
      daxready.pmem.pmem_packages:
        tools: "{{ __pmem_result.plan.missing_tools }}"
      register: __pmem_result
      when: __pmem_result.plan.missing_tools | length > 0

    # A task of its own, so that every host has started before the first one is waited for.
    - name: Remove the mounts, and start the erasure
      daxready.pmem.pmem_retire:
        step: start
      register: __pmem_result

    - name: Wait for the erasure, and save the erasure record
      daxready.pmem.pmem_retire:
        step: follow
      register: __pmem_result

    - name: Set pmem_devices to an empty list
      ansible.builtin.set_fact:
        pmem_devices: []
      when: __pmem_result is not skipped

    - name: Show the result
      ansible.builtin.debug:
        msg: "Erased, and read back as zero. The erasure record is {{ __pmem_result.path }}."
      when: __pmem_result is not skipped
  always:
    - name: Put any failure into the report
      ansible.builtin.import_tasks: ../../_common/tasks/report_failure.yml
