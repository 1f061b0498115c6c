---
# Only a task of the host's own sees its variables with Ansible's full precedence.
- name: Note the waivers of each benchmarked node
  ansible.builtin.set_fact:
    __pmem_report_waive: "{{ pmem_waive | default([]) }}"
  when: pmem_benchmark | default(none) is not none

- name: Report on the whole fleet
  run_once: true # noqa: run-once[task] the playbooks use the linear strategy
  become: false
  block:
    - name: Write the report
      daxready.pmem.pmem_report:
        directory: "{{ pmem_report_dir }}"
        write_files: "{{ __pmem_report_files | default(true) }}"
        drift: "{{ __pmem_report_drift | default(false) }}"
      register: __pmem_report

    - name: Summarise the run
      ansible.builtin.debug:
        msg: "{{ __pmem_report.summary }}"

    - name: Publish the verdicts
      ansible.builtin.set_stats:
        data:
          pmem_verdicts: "{{ __pmem_report.verdicts }}"
        aggregate: false

- name: Fail the nodes that need attention
  daxready.pmem.pmem_report:
    enforce: __pmem_report
  become: false
