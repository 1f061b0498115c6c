---
- name: Certify the node
  daxready.pmem.pmem_validate: &validate
    sha256: "{{ lookup('daxready.pmem.pmem_program', 'pmem-validate').sha256 }}"
    layout: >-
      {{ lookup('daxready.pmem.pmem_variables', 'layout') if pmem_namespaces | default(none) is not none else {} }}
    waive: "{{ pmem_waive or [] }}"
    acknowledge: "{{ pmem_acknowledge or [] }}"
    thresholds: "{{ pmem_thresholds or {} }}"
    scratch: "{{ pmem_validate_scratch or [] }}"
    passive: "{{ pmem_validate_passive }}"
    acceptance: "{{ __pmem_acceptance | default(false) }}"
    timeout: "{{ pmem_validate_timeout }}"
    lock_timeout: "{{ pmem_lock_timeout | default(300) }}"
  register: __pmem_validated

# Apart, so that only a node that lacks the program is sent it.
- name: Install the validator, and certify the node
  daxready.pmem.pmem_validate:
    <<: *validate
    content: "{{ lookup('daxready.pmem.pmem_program', 'pmem-validate', content=true).content }}"
  register: __pmem_installed
  when: not __pmem_validated.current | default(true) and not ansible_check_mode

- name: Record the certificate
  ansible.builtin.set_fact:
    pmem_certificate: "{{ __pmem_installed.certificate | default(__pmem_validated.certificate) | default(none) }}"

- name: Fail a node that isn't certified
  daxready.pmem.pmem_verdict:
