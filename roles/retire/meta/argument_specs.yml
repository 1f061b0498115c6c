---
argument_specs:
  variables: # not `main`, for which Ansible would add a validation task; see docs/publishing.md
    short_description: Erase all of a node's persistent memory for good, and record the result
    description:
      - Removes every namespace, declared or not. Then it runs each DIMM's own erase command, writes zeros to every
        region, and reads them back.
      - Writes C(HOST.erasure.json) on the controller, and fails unless the erasure is confirmed.
    examples: |
      - name: Erase one node
        hosts: n7
        become: true
        gather_facts: false
        roles:
          - role: daxready.pmem.retire
            vars:
              pmem_allow_sanitize: [n7]
    # `make reference` writes the rest, with the role's own variables and these:
    options:
      pmem_install_packages:
        type: raw
        default: true
        description:
          - Whether daxready installs missing tools, such as ndctl, or fio for the benchmark. With C(false), it refuses a node that
            lacks one that it needs.
      pmem_lock_timeout:
        type: raw
        default: 300
        description:
          - Seconds to wait if another daxready run is working on the same node.
      pmem_allow_sanitize:
        type: raw
        default: []
        description:
          - Your consent to erase whole nodes. It lists hosts by their names in the inventory, and any other host is refused.
          - There is no C(all) and no pattern. C(pmem_allow_destroy) doesn't count for this.
      pmem_sanitize:
        type: raw
        description:
          - Which of the DIMMs' own erase commands to use. C(crypto) replaces the encryption key. C(overwrite) writes every cell, and
            takes hours.
          - Left out, it is C(crypto). A run that finishes or rechecks an earlier erasure uses that erasure's method.
      pmem_report_dir:
        type: raw
        default: reports
        description:
          - The directory on the controller for the report's files, C(index.html), C(junit.xml) and C(HOST.json). A relative path starts
            from the directory that Ansible was started in.
          - A role that fails on a node writes the failure there too, so that an old report doesn't hide it.
          - The benchmark's results and fio's job files go to C(benchmarks/HOST) in it.
