#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""The documentation of an action plugin, which runs on the controller."""

DOCUMENTATION = """
module: pmem_run_benchmark
short_description: Run a node's benchmark to its end, and fetch the results
description:
  - Calls M(daxready.pmem.pmem_benchmark) until the run has ended, and shows the progress.
  - If the connection is lost, it connects again.
author: The daxready maintainers (!UNKNOWN)
options:
  settings:
    description: The role's C(pmem_benchmark_*) variables, without that prefix.
    type: dict
    required: true
  directory:
    description: The results go to C(benchmarks/HOST) in this directory, on the controller.
    type: path
    default: reports
  install_packages:
    description: Install fio and its engines if they are missing.
    type: bool
    default: true
  variables:
    description: The host's C(pmem_*) variables. Only C(pmem_lock_timeout) has an effect.
    type: dict
    default: {}
  start_only:
    description: Return as soon as the run has begun.
    type: bool
    default: false
"""

EXAMPLES = """
- name: Use it through its role
  ansible.builtin.import_role:
    name: daxready.pmem.benchmark
"""

RETURN = """
benchmark:
  description: The results, with the speed limits (C(floors)) and the tolerance under C(settings).
  type: dict
  returned: when the run has ended
"""
