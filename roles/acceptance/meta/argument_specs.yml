---
argument_specs:
  main:
    short_description: Prove that data, mounts, links and owners survive a reboot
    description:
      - Stores a test pattern on each DAX mount and each scratch devdax, and reboots the node. Then it certifies the
        node with one more check, C(survives-reboot).
      - It ends with the role C(validate), whose variables apply too.
    options:
      pmem_allow_reboot:
        type: raw
        default: false
        description:
          - Whether daxready may reboot the node. With C(false), the test is refused. With C(true), it stores the
            patterns and reboots the node once.
          - With C(deferred), it stores the patterns and sets the fact C(pmem_reboot_required). You then reboot the node
            or cut its power, and run the role again.
      pmem_reboot_batch:
        type: raw
        default: 1
        description:
          - How many nodes may reboot at the same time. Set it for the whole group. Ansible's C(forks) setting limits it
            too.
      pmem_reboot_timeout:
        type: raw
        default: 1800
        description:
          - Seconds to wait for a node to come back from its reboot. If one doesn't, the run reboots no other node.
      pmem_validate_scratch:
        type: raw
        default: []
        description:
          - The devdax namespaces, by name, whose first 64 KiB the test may overwrite with a pattern. Nothing may be
            using them.
      pmem_validate_timeout:
        type: raw
        default: 120
        description:
          - Seconds that storing one pattern or running one check may take. It is also the longest wait for the boot to
            finish.
