---
argument_specs:
  main:
    short_description: Benchmark each node's persistent memory
    description:
      - Measures bandwidth and latency. It writes only to temporary files, and to a devdax that you name in
        C(pmem_benchmark_scratch).
      - Installs C(/usr/sbin/pmem-bench). It never installs a database.
      - Sets the fact C(pmem_benchmark). The role C(report) draws charts from it, and judges the check C(performance).
    options:
      pmem_benchmark_profile:
        description:
          - How long to measure. C(quick) takes about a minute. C(full) uses the parameters of the published
            experiments, and takes hours. C(tiny) only shows that the benchmark runs.
        type: raw
        default: quick
      pmem_benchmark_suites:
        description:
          - The suites to run. An empty list runs C(io-modes), C(block-size), C(huge-pages), C(first-touch), C(flush),
            C(log-sync), C(numa) and C(media).
          - C(applications) and C(fault-profile) run only if you list them.
        type: raw
        default: []
      pmem_benchmark_targets:
        description:
          - The mounts to measure, by mount point, namespace name or UUID. With an empty list, the benchmark chooses.
        type: raw
        default: []
      pmem_benchmark_compare:
        description:
          - Directories on other filesystems, such as an SSD's, to measure for comparison. Give absolute paths on the
            node.
        type: raw
        default: []
      pmem_benchmark_scratch:
        description:
          - The devdax namespaces that the benchmark may overwrite, by full name or UUID. Their contents are lost.
        type: raw
        default: []
      pmem_benchmark_floors:
        description:
          - "Limits that every region must meet, such as C({read_gb_s: 30}). C(read_gb_s) and C(write_gb_s) are the
            lowest bandwidth in GB/s. C(read_latency_ns) and C(write_latency_ns) are the highest latency in
            nanoseconds."
        type: raw
        default: {}
      pmem_benchmark_tolerance:
        description: By how many percent a node may be slower than the median of the nodes with the same hardware.
        type: raw
        default: 15
      pmem_benchmark_seconds:
        description: Seconds for each measurement. Left out, the profile decides.
        type: raw
      pmem_benchmark_progress_seconds:
        description:
          - Seconds between two progress messages. Each one is a call to the node, which can disturb a short
            measurement.
        type: raw
        default: 120
      pmem_benchmark_reconnect_seconds:
        description:
          - Seconds to keep trying to reconnect after the connection to a node is lost. The benchmark keeps running
            meanwhile.
        type: raw
        default: 300
      pmem_install_packages:
        description: Whether to install fio and its engines if they are missing.
        type: raw
        default: true
      pmem_report_dir:
        description:
          - The report's directory on the controller. The results and fio's job files go to C(benchmarks/HOST) in it.
        type: raw
        default: reports
