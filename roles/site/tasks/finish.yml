---
# The tasks inside have their own tags. There is no plan if the tags leave preflight out.
- name: Apply the planned changes
  ansible.builtin.include_tasks: stages.yml
  when: __pmem_plan is falsy or (__pmem_plan.steps + __pmem_plan.missing_tools) | length > 0
  tags: always

- name: Certify the node
  ansible.builtin.import_role:
    name: daxready.pmem.validate
    tasks_from: certify
  vars:
    __pmem_has_certificate: "{{ pmem_certificate is truthy }}"
  when: __pmem_certifies
  tags: validate
