---
# The variables that only playbooks read, in the form of a role's argument spec. A playbook has no spec of its own.
pmem_hosts:
  used_by: every playbook
  default: pmem
  description: The hosts that a playbook runs on, as an Ansible host pattern such as a group's name. Give it with C(-e).
pmem_export_dir:
  used_by: export.yml
  default: exported
  description:
    - The directory on the controller in which C(export.yml) writes C(HOST.yml) for each node.
    - A relative path starts from the directory that Ansible was started in.
