---
# Ansible ends a play once all its hosts have failed, so the role report may never run. Write the failure now.
- name: Write the report now if a task failed
  ansible.builtin.include_tasks: "{{ role_path }}/../_common/tasks/write_failure.yml"
  when: __pmem_result | default({}) is failed and not __pmem_reports_itself | default(false)
