---
argument_specs:
  main:
    short_description: Benchmark each node's persistent memory
    description:
      - Writes only to scratch files that vanish, and to a devdax named in C(pmem_benchmark_scratch).
      - Sets the fact C(pmem_benchmark), from which the role C(report) draws charts and judges C(performance).
    options:
      pmem_benchmark_profile:
        description: C(quick) takes about a minute; C(full), the published parameters, hours; C(tiny) only tries it out.
        type: raw
        default: quick
      pmem_benchmark_suites:
        description:
          - Any of C(io-modes), C(block-size), C(huge-pages), C(first-touch), C(flush), C(log-sync), C(numa) and C(media).
          - With none, all of them.
        type: raw
        default: []
      pmem_benchmark_scratch:
        description: The devdax namespaces, by full name or UUID, whose contents may be overwritten.
        type: raw
        default: []
      pmem_benchmark_floors:
        description:
          - What every region must reach. C(read_gb_s) and C(write_gb_s) are the least bandwidth;
            C(read_latency_ns) and C(write_latency_ns) are the most latency.
        type: raw
        default: {}
      pmem_benchmark_tolerance:
        description: By how many percent a node may trail the median of nodes with the same hardware.
        type: raw
        default: 15
      pmem_benchmark_seconds:
        description: The time for each measurement, instead of the profile's.
        type: raw
      pmem_benchmark_progress_seconds:
        description: How often to show the progress. Each time is a remote call, which can disturb a short measurement.
        type: raw
        default: 120
      pmem_benchmark_reconnect_seconds:
        description: How long to keep trying after the connection to a node is lost.
        type: raw
        default: 300
      pmem_install_packages:
        description: Install fio and its engines where they are missing.
        type: raw
        default: true
      pmem_report_dir:
        description: The results and fio's jobs go to C(benchmarks/HOST) in this directory, on the controller.
        type: path
        default: reports
