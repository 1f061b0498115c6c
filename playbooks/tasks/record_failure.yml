---
- name: Keep the reason for the report
  ansible.builtin.set_fact:
    pmem_failure:
      state: "{{ ansible_failed_result.outcome | default('error') }}"
      message: "{{ ansible_failed_result.msg | default('The task failed without a message.') }}"
