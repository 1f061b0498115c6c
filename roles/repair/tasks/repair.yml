---
- name: Start a scrub (the platform's scan for media errors)
  daxready.pmem.pmem_repair:
    step: scrub
    variables: &variables "{{ lookup('daxready.pmem.pmem_variables') }}"
  register: __pmem_result
  when: pmem_scrub | bool

# A separate task, so that all nodes scrub at the same time, however few forks there are.
- name: Wait for the scrub
  daxready.pmem.pmem_repair:
    step: wait
    scrub_timeout: "{{ pmem_scrub_timeout }}"
  register: __pmem_result
  when: __pmem_result.scrubbing | default(false)

- name: Find what the media errors have damaged
  daxready.pmem.pmem_repair:
    step: examine
    variables: *variables
    search_timeout: "{{ pmem_search_timeout }}"
  register: __pmem_result

- name: Remember the damage
  ansible.builtin.set_fact:
    __pmem_examined: "{{ __pmem_result }}"

- name: Show the damage
  ansible.builtin.debug:
    msg: "{{ __pmem_examined.summary }}"

- name: Record the damage on the controller
  daxready.pmem.pmem_record_damage:
    directory: &directory "{{ pmem_report_dir | default('reports') }}"
    damage: "{{ __pmem_examined.damage }}"
  become: false
  register: __pmem_result

- name: Clear the recorded errors of the namespaces in pmem_allow_clear_errors
  daxready.pmem.pmem_repair:
    step: clear
    variables: *variables
    recorded: "{{ __pmem_result.recorded }}"
  register: __pmem_result
  when: __pmem_examined.has_consent

- name: Record what was cleared
  daxready.pmem.pmem_record_damage:
    directory: *directory
    event: cleared
    damage: "{{ __pmem_result.cleared }}"
  become: false
  register: __pmem_result
  when: __pmem_examined.has_consent
