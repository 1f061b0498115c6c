---
argument_specs:
  main:
    short_description: Divide Optane modules into regions, through the reboot
    description:
      - Writes an ipmctl goal for each socket that needs one, reboots once, and checks what the BIOS did.
      - Modules that ipmctl doesn't manage keep the regions they have. Runs after the role preflight.
    options:
      pmem_region_mode:
        type: raw
        description:
          - C(appdirect), C(appdirect_not_interleaved), or C(existing), which never writes a goal.
          - "One value, or one a socket: C({0: appdirect, 1: existing})."
          - Left out, only unconfigured sockets get a goal, and a server in Memory Mode keeps its RAM.
      pmem_memory_percent:
        type: raw
        description:
          - "The share of each socket's modules used as RAM (Memory Mode). One value, or one a socket: C({0: 50, 1: 0})."
          - Left out, it is not enforced, and is 0 for a socket that has no App Direct yet.
      pmem_reserved_percent:
        type: raw
        description:
          - The share of each socket's modules left unused. One value, or one a socket.
          - Left out, it is not enforced, and is 0 for a socket that has no App Direct yet.
      pmem_allow_reboot:
        type: raw
        default: false
        description:
          - C(false) refuses a needed goal. C(true) writes it and reboots the node, once.
          - C(deferred) writes it, sets the fact C(pmem_reboot_required), and leaves the reboot to you.
      pmem_reboot_batch:
        type: int
        default: 1
        description: How many nodes reboot at a time. Set it for the whole group; Ansible's forks limit it too.
      pmem_reboot_timeout:
        type: int
        default: 1800
        description:
          - Seconds to wait for a node to come back. A BIOS takes much longer when it applies a goal.
          - Once a node has not come back in that time, no other node is rebooted.
