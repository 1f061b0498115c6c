---
argument_specs:
  main:
    short_description: Write the fleet report, and then fail each host that needs attention
    description:
      - Runs last in a play, on the controller, for every host of the play. It contacts no node.
      - Publishes C(pmem_verdicts), each host's verdict, with C(set_stats).
    options:
      pmem_report_dir:
        description:
          - Where C(HOST.json), C(index.html) and C(junit.xml) go, on the controller.
          - A relative path starts from the directory that Ansible was started in.
        type: path
        default: reports
