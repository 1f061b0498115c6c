---
argument_specs:
  main:
    short_description: Write the fleet report, and then fail each node that needs attention
    description:
      - Runs last in a play, on the controller, for every host of the play. It contacts no node.
      - Publishes C(pmem_verdicts), each host's verdict, with C(set_stats).
    options:
      pmem_report_dir:
        description:
          - The directory on the controller for the report's files, C(index.html), C(junit.xml) and C(HOST.json). A
            relative path starts from the directory that Ansible was started in.
          - A role that fails on a node writes the failure there too, so that an old report doesn't hide it.
        type: raw
        default: reports
      pmem_report_keep:
        description: How many runs the report's history keeps.
        type: raw
        default: 30
