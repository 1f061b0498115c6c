---
# This doesn't fail the host: the report does that later. So `--skip-tags report` skips this task too.
- name: Save the cause of the failure for the report
  ansible.builtin.set_fact:
    pmem_failure:
      state: "{{ ansible_failed_result.outcome | default('error') }}"
      message: "{{ ansible_failed_result.msg | default('The run was stopped by a failure on another node.') }}"
      codes: "{{ ansible_failed_result.codes | default([]) }}"
      msg_lengths: "{{ ansible_failed_result.msg_lengths | default([]) }}"
      task: "{{ ansible_failed_task.name | default('') }}"
  tags: [always, report]
