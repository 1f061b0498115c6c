---
- name: Run the validator
  daxready.pmem.pmem_validate:
    layout: >-
      {{ lookup('daxready.pmem.pmem_variables', 'layout') if pmem_namespaces | default(none) is not none else {} }}
    waive: "{{ pmem_waive or [] }}"
    acknowledge: "{{ pmem_acknowledge or [] }}"
    thresholds: "{{ pmem_thresholds or {} }}"
    min_firmware: "{{ pmem_min_firmware }}"
    scratch: "{{ pmem_validate_scratch or [] }}"
    passive: "{{ pmem_validate_passive }}"
    acceptance: "{{ __pmem_acceptance | default(false) }}"
    timeout: "{{ pmem_validate_timeout }}"
    lock_timeout: "{{ pmem_lock_timeout | default(omit) }}"
  register: __pmem_result

- name: Set pmem_certificate
  ansible.builtin.set_fact:
    pmem_certificate: "{{ __pmem_result.certificate | default(none) }}"

- name: Fail if the node is not certified
  daxready.pmem.pmem_verdict:
  register: __pmem_result
