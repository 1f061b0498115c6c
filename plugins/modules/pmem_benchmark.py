# GNU General Public License v3.0 or later (see LICENSE)
"""Documentation of the action plugin of the same name."""

DOCUMENTATION = """
module: pmem_benchmark
short_description: Start or follow a benchmark of a node's persistent memory
description:
  - The benchmark keeps running if the connection is lost. It stores its results under C(/var/lib/daxready/benchmarks).
  - It installs C(/usr/sbin/pmem-bench), and keeps the newest ten runs.
  - No new run starts if one with the same settings is still going, or has ended in the last day and its results
    were never fetched. The module follows that run instead.
  - The role C(daxready.pmem.benchmark) calls this until the run has ended.
author: The daxready maintainers (!UNKNOWN)
options:
  run:
    description: The run's name, of letters, digits and hyphens. Calling again with it follows the same run.
    type: str
    required: true
  program:
    description: C(pmem-bench) in base64. Without it, no run is started.
    type: str
  program_sha256:
    description: Has no effect, since the collection's own program is always installed.
    type: str
  profile:
    description: How long to measure, and how many variations.
    type: str
    choices: [quick, full, tiny]
    default: quick
  suites:
    description: The suites to run. With an empty list, all but C(applications) and C(fault-profile).
    type: list
    elements: str
    default: []
  seconds:
    description: Seconds for each measurement. Left out, the profile decides.
    type: float
  scratch:
    description: The devdax namespaces, by name, UUID or link in C(/dev/daxready), whose contents may be overwritten.
    type: list
    elements: str
    default: []
  targets:
    description: The mounts or namespaces to measure. With an empty list, the benchmark chooses.
    type: list
    elements: str
    default: []
  compare:
    description: Directories on other filesystems, to measure for comparison.
    type: list
    elements: str
    default: []
  install_packages:
    description: Install fio and its engines if they are missing.
    type: bool
    default: true
  variables:
    description: The host's C(pmem_*) variables. Only C(pmem_lock_timeout) has an effect.
    type: dict
    default: {}
  wait:
    description: Seconds to wait for the run to end. With 0, the run is only started.
    type: float
    default: 120
"""

EXAMPLES = """
- name: Measure the media
  daxready.pmem.pmem_benchmark:
    run: acceptance-1
    program: "{{ lookup('daxready.pmem.pmem_program', 'pmem-bench', content=true).content }}"
    suites: [media]
"""

RETURN = """
run:
  description: The name of the run that was started or followed.
  type: str
  returned: success
ended:
  description: Whether the results are there. Until then, C(progress) says how far it is.
  type: bool
  returned: success
measured:
  description: The contents of C(results.json). C(csv) and C(jobs) hold the other files.
  type: dict
  returned: when the run has ended
"""
