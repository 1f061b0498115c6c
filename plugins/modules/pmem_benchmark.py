#!/usr/bin/python
"""Starts pmem-bench on a node, waits for it, and returns what it measured."""

from __future__ import annotations

DOCUMENTATION = """
module: pmem_benchmark
short_description: Start or follow a benchmark of a node's persistent memory
description:
  - The benchmark runs apart from the connection, and keeps its results under C(/var/lib/daxready/benchmarks).
  - A run with the same settings that is still going, or that ended uncollected within a day, is taken over.
  - The role C(daxready.pmem.benchmark) calls this until the run has ended.
author: The daxready maintainers
options:
  run:
    description: The run's name, of letters, digits and hyphens. Calling again with it follows the same run.
    type: str
    required: true
  program:
    description: C(pmem-bench) in base64. Needed only to start a run.
    type: str
  profile:
    description: How long and how finely to measure.
    type: str
    choices: [quick, full, tiny]
    default: quick
  suites:
    description: The suites to run. With none, all.
    type: list
    elements: str
    default: []
  seconds:
    description: The time for each measurement, instead of the profile's.
    type: float
  scratch:
    description: The devdax namespaces whose contents may be overwritten.
    type: list
    elements: str
    default: []
  install_packages:
    description: Install fio and its engines if they are missing.
    type: bool
    default: true
  wait:
    description: The most seconds to wait for the run to end. With 0 it is only started.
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
  description: The name of the run that was started or taken over.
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

import base64
import re
from typing import Any, Mapping

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.adapters import fio_engines
from ..module_utils.base.errors import NodeError
from ..module_utils.commands import benchmark_session
from ..module_utils.contracts.benchmark import PROFILES, SUITES

ARGUMENTS = {
    "run": {"type": "str", "required": True},
    "program": {"type": "str", "no_log": True},  # no secret, but too long for the node's log
    "profile": {"type": "str", "choices": PROFILES, "default": "quick"},
    "suites": {"type": "list", "elements": "str", "default": []},
    "seconds": {"type": "float"},
    "scratch": {"type": "list", "elements": "str", "default": []},
    "install_packages": {"type": "bool", "default": True},
    "wait": {"type": "float", "default": 120},
}


def benchmark(options: Mapping[str, Any], check_mode: bool) -> dict[str, Any]:
    if not re.fullmatch(r"[A-Za-z0-9-]+", options["run"]):
        raise benchmark_session.Refused("A run's name takes letters, digits and hyphens.")
    arguments = benchmark_session.arguments_for(options)
    run = benchmark_session.find(options["run"], arguments)
    answer: dict[str, Any] = {"changed": False, "run": run.name, "ended": False}
    if check_mode:
        return {**answer, "msg": f"Would run pmem-bench {' '.join(arguments)}"}
    if not run.exists:
        if not options["program"]:
            raise NodeError(f"The benchmark's directory {run.directory} is gone.")
        installs = options["install_packages"] and fio_engines.are_needed(options["suites"] or SUITES)
        changed, notes = fio_engines.install_missing() if installs else (False, [])
        run.start(base64.b64decode(options["program"]), arguments, {"changed": changed, "notes": notes})
    if options["wait"]:
        answer.update(run.wait(options["wait"]))
    if answer["ended"]:
        run.mark_collected()
    return {**answer, **run.status}


def main() -> None:
    module = AnsibleModule(ARGUMENTS, supports_check_mode=True)
    try:
        answer = benchmark(module.params, module.check_mode)
    except (NodeError, OSError, ValueError) as error:
        outcome = "refused" if isinstance(error, benchmark_session.Refused) else "incomplete"
        module.fail_json(msg=str(error), outcome=outcome)
    module.exit_json(**answer)


if __name__ == "__main__":
    main()
