---
- name: Certify, unless the role site has done that with its plan
  when: not __pmem_has_certificate | default(false)
  block:
    - name: Run the validator
      daxready.pmem.pmem_validate:
        variables: "{{ lookup('daxready.pmem.pmem_variables') }}"
        acceptance: "{{ __pmem_acceptance | default(false) }}"
      register: __pmem_result

    - name: Set pmem_certificate
      ansible.builtin.set_fact:
        pmem_certificate: "{{ __pmem_result.certificate | default(none) }}"

- name: Fail if the node is not certified
  daxready.pmem.pmem_verdict:
  register: __pmem_result
