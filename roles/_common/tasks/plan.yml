---
- name: Read the node and plan the changes
  daxready.pmem.pmem_plan:
    variables: "{{ lookup('daxready.pmem.pmem_variables') }}"
    teardown: "{{ __pmem_teardown | default(false) }}"
    resumes: "{{ __pmem_keeps_readings | default(false) }}"
    install: true
    certify: "{{ 'later' if __pmem_certifies | default(false) else 'never' }}"
  register: __pmem_result
  changed_when: __pmem_result.installed | default(false) # in check mode, each stage reports its own steps

- name: Remember the plan, and set pmem_devices
  ansible.builtin.import_tasks: remember.yml
