---
- name: Make one module call that does nothing
  hosts: pmem
  become: true
  gather_facts: false
  tasks:
    - name: Ping
      ansible.builtin.ping:
