---
argument_specs:
  main:
    short_description: Find media errors, and clear them with consent
    description:
      - Has the server search its memory for errors (a scrub), and finds the files that the errors have hit. It records
        them in C(HOST.damage.json) on the controller.
      - Clears the errors of the namespaces that you name, and then certifies the node as the role C(validate) does.
    options:
      pmem_allow_clear_errors:
        type: raw
        default: []
        description:
          - Your consent to clear media errors. It lists namespaces by name, UUID or mount point. There is no C(all).
          - Clearing replaces the damaged bytes with zeros. Give it for one run, with C(-e).
      pmem_scrub:
        type: raw
        default: true
        description:
          - Whether the server first searches all its memory for errors that nobody has hit yet (a scrub). That can take
            hours.
      pmem_scrub_timeout:
        type: raw
        default: 86400
        description: Seconds to wait for the scrub to finish.
      pmem_search_timeout:
        type: raw
        default: 600
        description:
          - Seconds to search for the files that media errors have hit. Damage whose file isn't found by then is
            recorded as unknown.
      # `make role-docs` copies the rest from other roles: validate pmem_lock_timeout pmem_report_dir
      pmem_waive:
        description:
          - The checks whose failure you accept, by id, such as C([boot-entry]). Their failures become warnings in the
            certificate.
        type: raw
        default: []
      pmem_acknowledge:
        description:
          - Ends findings that stay in every certificate until you have dealt with them. It lists causes from
            C(dirty-shutdown), C(data-lost), C(device-renumbered) and C(module-missing).
          - Give it for one run, with C(-e). In the inventory, it would hide every new finding too.
        type: raw
        default: []
      pmem_thresholds:
        description:
          - "Changes the limits at which checks fail, as in C({media_celsius: 75}). The upper limits are
            C(media_celsius), C(controller_celsius) and C(life_used_percent). The lower limits are C(spares_percent) and
            C(huge_page_percent)."
        type: raw
        default: {}
      pmem_min_firmware:
        description:
          - "The oldest DIMM firmware that passes, for each kind of DIMM, such as C({optane-100: 01.02.00.5446})."
          - A version without a kind applies to every DIMM.
        type: raw
        default: {}
      pmem_validate_passive:
        description:
          - With C(true), the validator only reads. It skips the checks that write to persistent memory or measure time.
        type: raw
        default: false
      pmem_validate_scratch:
        description:
          - The devdax namespaces, by name, whose first 64 KiB the checks may overwrite. Nothing may be using them.
        type: raw
        default: []
      pmem_validate_timeout:
        description: Seconds that one check may take.
        type: raw
        default: 120
      pmem_lock_timeout:
        type: raw
        default: 300
        description: Seconds to wait if another daxready run is working on the same node.
      pmem_report_dir:
        description:
          - The directory on the controller for the report's files, C(index.html), C(junit.xml) and C(HOST.json). A
            relative path starts from the directory that Ansible was started in.
          - A role that fails on a node writes the failure there too, so that an old report doesn't hide it.
        type: raw
        default: reports
