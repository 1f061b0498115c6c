---
argument_specs:
  main:
    short_description: Prove that data, mounts, links and owners survive a reboot
    description:
      - Stores a pattern on each DAX mount and scratch devdax, reboots, and certifies the node with the check survives-reboot.
      - It ends with the role validate, whose variables apply too.
    options:
      pmem_allow_reboot:
        type: raw
        default: false
        description:
          - C(false) refuses to begin a test. C(true) stores the patterns and reboots the node, once.
          - C(deferred) stores them, sets the fact C(pmem_reboot_required), and leaves the reboot or power cycle to you.
      pmem_reboot_batch:
        type: int
        default: 1
        description: How many nodes reboot at a time. Set it for the whole group; Ansible's forks limit it too.
      pmem_reboot_timeout:
        type: int
        default: 1800
        description: Seconds to wait for a node to come back. After that, no other node is rebooted.
      pmem_validate_scratch:
        type: raw
        default: []
        description: Names of devdax namespaces whose first 64 KiB may hold a pattern, if nothing is using them.
      pmem_validate_timeout:
        type: float
        default: 120
        description: Seconds that one pattern or check may take, and the longest wait for a boot to end.
