---
# The types are raw because the planner reads each value as people type it, and reports all problems at once.
argument_specs:
  main:
    short_description: Check the variables, plan the node and install missing tools
    description: Sets the fact pmem_devices, which the later stages keep current.
    options:
      pmem_namespaces:
        type: raw
        description:
          - The namespaces. Each entry applies to every region it selects; an empty list declares none.
          - Left out, each region gets one fsdax namespace with XFS, at /mnt/pmem0, /mnt/pmem1 and so on.
          - An entry's keys are name, mode, size, count, sockets, regions, uuid, map, align, filesystem, mount,
            mount_options, dax, owner, group, permissions, adopt and state. See docs/layout.md.
      pmem_allow_destroy:
        type: raw
        default: []
        description:
          - What may be destroyed or formatted, as full names, UUIDs, region:N, socket:N, or all. With missing:N,
            daxready may forget the missing region with that index. There are no patterns or exclusions.
          - Listing a namespace doesn't delete it. It only lets daxready delete it when the layout requires that.
      pmem_wipe:
        type: raw
        default: signatures
        description: What removing a namespace erases, signatures or zero (every byte). Neither is sanitising.
      pmem_install_packages:
        type: raw
        default: true
        description: Whether to install missing tools. If false, a node that lacks one is refused.
      pmem_lock_timeout:
        type: raw
        default: 300
        description: The seconds to wait for another daxready run on the same node.
