---
# Included, not imported: with run_once, a `when` on the role would be evaluated for the play's first host only.
- name: Report on all nodes
  ansible.builtin.include_tasks: write.yml

- name: Fail the nodes that need attention
  daxready.pmem.pmem_report:
    enforce: __pmem_report
  become: false
