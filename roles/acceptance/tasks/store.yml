---
- name: Store the test patterns, unless the node has already rebooted with them
  daxready.pmem.pmem_acceptance: &store
    variables: "{{ lookup('daxready.pmem.pmem_variables') }}"
    sha256: "{{ lookup('daxready.pmem.pmem_program', 'pmem-validate').sources_sha256 }}"
    scratch: "{{ pmem_validate_scratch or [] }}"
    timeout: "{{ pmem_validate_timeout }}"
  register: __pmem_result

- name: Remember the state of the reboot test
  ansible.builtin.set_fact:
    __pmem_trial: "{{ __pmem_result }}"

# A separate task, so that the validator is sent only to nodes that don't have it.
- name: Install the validator, and store the test patterns
  daxready.pmem.pmem_acceptance:
    <<: *store
    content: "{{ lookup('daxready.pmem.pmem_program', 'pmem-validate', content=true).content }}"
  register: __pmem_result
  when: not __pmem_trial.current

- name: Set pmem_reboot_required
  vars:
    __pmem_answer: "{{ __pmem_trial if __pmem_trial.current else __pmem_result }}"
  ansible.builtin.set_fact:
    pmem_reboot_required: "{{ __pmem_answer.state == 'stored' }}"
    __pmem_trial: "{{ __pmem_answer }}"
