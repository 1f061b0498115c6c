---
- name: Make two module calls that do nothing, the least that a converged run could cost
  hosts: pmem
  gather_facts: false
  tasks:
    - name: Stand for the plan
      ansible.builtin.ping:

    - name: Stand for the validator
      ansible.builtin.ping:
