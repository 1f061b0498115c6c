---
argument_specs:
  main:
    short_description: Certify a node's persistent memory
    description:
      - Installs pmem-validate, runs it, sets the fact pmem_certificate, and fails a host that isn't certified.
      - Judges against pmem_namespaces where that is set, and otherwise against the layout stored on the node.
    options:
      pmem_waive:
        description: Ids of checks whose failure becomes a recorded warning, as a list or separated by commas.
        type: raw
        default: []
      pmem_acknowledge:
        description: >-
          Causes of lasting findings to end: dirty-shutdown, device-renumbered or module-missing.
          Give it for one run, with -e. Left in the inventory, it would hide each new one too.
        type: raw
        default: []
      pmem_thresholds:
        description: >-
          Limits beyond which a check fails: media_celsius, controller_celsius, spares_percent, life_used_percent and
          huge_page_percent.
        type: dict
        default: {}
      pmem_validate_passive:
        description: Write to no persistent memory and time nothing, so that only what can be read is judged.
        type: bool
        default: false
      pmem_validate_scratch:
        description: Names of devdax namespaces whose first 64 KiB the checks may write, if nothing is using them.
        type: raw
        default: []
      pmem_validate_timeout:
        description: Seconds that one check may take.
        type: float
        default: 120
