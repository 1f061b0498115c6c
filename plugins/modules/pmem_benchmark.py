#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Starts pmem-bench on a node, waits for it, and returns what it measured."""

from __future__ import annotations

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
    description: C(pmem-bench) in base64. Needed only to start a run.
    type: str
  program_sha256:
    description: The checksum of the program or of its sources. With it, the program is also installed.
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
    description: The devdax namespaces whose contents may be overwritten.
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

import base64
import re
from typing import Any, Mapping

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.adapters.host import fio_engines
from ..module_utils.base.errors import NodeError
from ..module_utils.contracts.benchmark import PROFILES, PROGRAM
from ..module_utils.contracts.benchmark_suites import DEFAULT_SUITES
from ..module_utils.operations import program
from ..module_utils.operations.benchmark import session as benchmark_session

ARGUMENTS = {
    "run": {"type": "str", "required": True},
    "program": {"type": "str", "no_log": True},  # no secret, but too long for the node's log
    "program_sha256": {"type": "str"},
    "profile": {"type": "str", "choices": PROFILES, "default": "quick"},
    "suites": {"type": "list", "elements": "str", "default": []},
    "seconds": {"type": "float"},
    "scratch": {"type": "list", "elements": "str", "default": []},
    "targets": {"type": "list", "elements": "str", "default": []},
    "compare": {"type": "list", "elements": "str", "default": []},
    "install_packages": {"type": "bool", "default": True},
    "wait": {"type": "float", "default": 120},
}


def benchmark(options: Mapping[str, Any], check_mode: bool) -> dict[str, Any]:
    if not re.fullmatch(r"[A-Za-z0-9-]+", options["run"]):
        raise benchmark_session.Refused("A run's name can have only letters, digits and hyphens.")
    arguments = benchmark_session.arguments_for(options)
    run = benchmark_session.find(options["run"], arguments)
    answer: dict[str, Any] = {"changed": False, "run": run.name, "ended": False}
    installs_program = bool(options["program_sha256"]) and not program.is_installed(PROGRAM, options["program_sha256"])
    if check_mode:
        changed = installs_program or bool(options["scratch"])
        return {**answer, "changed": changed, "msg": f"Would run pmem-bench {' '.join(arguments)}"}
    if not run.exists:
        if not options["program"]:
            raise NodeError(f"The benchmark's directory {run.directory} is gone.")
        if installs_program:
            program.install(PROGRAM, options["program_sha256"], options["program"])
        installs_fio = options["install_packages"] and fio_engines.are_needed(options["suites"] or DEFAULT_SUITES)
        changed, notes = fio_engines.install_missing() if installs_fio else (False, [])
        preparation = {"changed": changed or installs_program, "notes": notes}
        try:
            run.start(base64.b64decode(options["program"]), arguments, preparation)
        finally:
            benchmark_session.prune()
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
