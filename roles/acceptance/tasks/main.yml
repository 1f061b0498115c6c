---
- name: Store the patterns, unless a reboot has been made for them already
  daxready.pmem.pmem_acceptance: &store
    variables: "{{ lookup('daxready.pmem.pmem_variables') }}"
    sha256: "{{ lookup('daxready.pmem.pmem_program', 'pmem-validate').sha256 }}"
    scratch: "{{ pmem_validate_scratch or [] }}"
    timeout: "{{ pmem_validate_timeout }}"
  register: __pmem_stored

# Apart, so that only a node that lacks the program is sent it.
- name: Install the validator, and store the patterns
  daxready.pmem.pmem_acceptance:
    <<: *store
    content: "{{ lookup('daxready.pmem.pmem_program', 'pmem-validate', content=true).content }}"
  register: __pmem_installed_and_stored
  when: not __pmem_stored.current

- name: Note whether the node needs its reboot
  vars:
    __pmem_answer: "{{ __pmem_stored if __pmem_stored.current else __pmem_installed_and_stored }}"
  ansible.builtin.set_fact:
    pmem_reboot_required: "{{ __pmem_answer.state == 'stored' }}"
    __pmem_trial: "{{ __pmem_answer }}"

- name: Reboot with the patterns in place
  ansible.builtin.include_tasks: reboot.yml
  when: __pmem_trial.state == 'stored'

- name: Certify the node, with the check survives-reboot
  ansible.builtin.import_role:
    name: daxready.pmem.validate
  vars:
    __pmem_acceptance: true
