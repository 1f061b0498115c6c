#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Installs and runs pmem-validate."""

from __future__ import annotations

DOCUMENTATION = r"""
module: pmem_validate
short_description: Certify a node's persistent memory
description:
  - Runs C(/usr/sbin/pmem-validate), returns its certificate, and keeps a copy in C(/var/lib/daxready).
  - Installs C(pmem-status) too, as links to that program.
  - A node that isn't certified doesn't fail this task; M(daxready.pmem.pmem_verdict) does that.
  - If an installed program differs and its content is not given, nothing is run and RV(current) is false.
author: The daxready maintainers (!UNKNOWN)
attributes:
  check_mode:
    description: Says whether the program would be installed. Nothing is run, and there is no certificate.
    support: full
options:
  sha256:
    description:
      - The program's checksum, from the lookup P(daxready.pmem.pmem_program#lookup).
      - Left out, the collection's own program is used, with C(pmem-bench) beside it. They are sent only to a
        node that lacks them.
    type: str
  content:
    description: The program in base64, from the same lookup.
    type: str
  bench_sha256:
    description: Like O(sha256), for C(/usr/sbin/pmem-bench). It is only installed here, not run.
    type: str
  bench_content:
    description: Like O(content), for C(pmem-bench).
    type: str
  layout:
    description: The C(pmem_*) variables to check against. Left out, the layout stored on the node is used.
    type: dict
  waive:
    description: Checks whose failure becomes a recorded warning.
    type: list
    elements: str
    default: []
  acknowledge:
    description: Causes such as C(dirty-shutdown), which stay in every certificate until they are acknowledged.
    type: list
    elements: str
    default: []
  thresholds:
    description: Limits by name, as for C(pmem-validate --threshold).
    type: dict
    default: {}
  min_firmware:
    description: The oldest firmware that passes, by kind of DIMM, as for C(pmem-validate --min-firmware).
    type: raw
  scratch:
    description: The devdax namespaces whose first 64 KiB the checks may overwrite. Device numbers are refused.
    type: list
    elements: str
    default: []
  passive:
    description: Only read. Skip the checks that write to persistent memory or measure time.
    type: bool
    default: false
  acceptance:
    description: Add the check C(survives-reboot), for the pattern that C(acceptance.yml) stored before the reboot.
    type: bool
    default: false
  timeout:
    description: Seconds that one check may take.
    type: float
    default: 120
  lock_timeout:
    description: Seconds to wait for another daxready run on the node. Left out, the default of C(pmem_lock_timeout).
    type: float
"""

EXAMPLES = r"""
- name: Certify the node
  daxready.pmem.pmem_validate:
    min_firmware: {optane-100: "01.02.00.5446"}
  become: true
"""

RETURN = r"""
current:
  description: Whether the node now has the program with that checksum.
  returned: always
  type: bool
certificate:
  description: As C(validation/certificate.schema.json) describes it. Null if the program was not run.
  returned: always
  type: dict
"""

import json
import math
import sys
from typing import Any, Callable, Mapping, TypeVar

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.commands import attempt
from ..module_utils.base.errors import InputError, NodeError
from ..module_utils.base.json_text import parse_json
from ..module_utils.contracts.acceptance import VALIDATOR
from ..module_utils.contracts.benchmark import PROGRAM as BENCH
from ..module_utils.contracts.checks import CONTROLLER_CHECKS
from ..module_utils.contracts.exit_statuses import WRONG_USAGE
from ..module_utils.layout import certifying
from ..module_utils.operations import program, status_links
from ..module_utils.operations.entry import Result, enter

T = TypeVar("T")
_LONGEST_RUN = 4 * 3600  # a last resort: the validator limits each of its own steps


def arguments_for(params: Mapping[str, Any]) -> list[str]:
    # Joined again, since Ansible cuts `[a,b]` at its commas and leaves the brackets on.
    waived = _read("waive", certifying.waivers, ",".join(params["waive"] or ()))
    minimums = _read("min_firmware", certifying.min_firmware, params.get("min_firmware"))
    scratch = ",".join(params["scratch"] or ())
    acknowledged = ",".join(params.get("acknowledge") or ())
    return [
        *("--format=json", "--keep", "--for-ansible", f"--timeout={params['timeout']}"),
        *(f"--waive={check}" for check in waived if check not in CONTROLLER_CHECKS),
        *(f"--threshold={name}={value}" for name, value in (params["thresholds"] or {}).items()),
        *(f"--min-firmware={kind}={version}" for kind, version in minimums.by_kind.items()),
        *([f"--scratch={scratch}"] if scratch else []),
        *([f"--acknowledge={acknowledged}"] if acknowledged else []),
        *(["--passive"] if params["passive"] else []),
        *(["--acceptance=verify"] if params.get("acceptance") else []),
        *(["--layout=-"] if params["layout"] else []),
    ]


def _read(name: str, read: Callable[[Any], T], value: Any) -> T:
    try:
        return read(value)
    except ValueError as error:
        raise InputError([f"{name}: {error}"]) from None


def outdated_programs(params: Mapping[str, Any]) -> list[tuple[str, str, str]]:
    """The path, checksum and content of each. The content is there only if it was sent."""
    wanted = [(VALIDATOR, params["sha256"], params["content"])]
    if params["bench_sha256"]:
        wanted.append((BENCH, params["bench_sha256"], params["bench_content"]))
    return [(path, sha256, content) for path, sha256, content in wanted if not program.is_installed(path, sha256)]


def certify(module: AnsibleModule, outdated: list[tuple[str, str, str]]) -> Result:
    """The validator goes on under this module's lock."""
    command = [sys.executable, "-I", "-S", VALIDATOR, *arguments_for(module.params)]
    for path, sha256, content in outdated:
        program.install(path, sha256, content)
    linked, warnings = status_links.install()
    completed = attempt(command, _LONGEST_RUN, json.dumps(module.params["layout"]))
    said = completed.stderr.strip()
    if completed.status == WRONG_USAGE:
        raise InputError([said])
    try:
        certificate = parse_json(completed.stdout)
    except ValueError:
        raise NodeError(f"pmem-validate ended with status {completed.status} and no certificate: {said}") from None
    for warning in filter(None, (*warnings, said)):
        module.warn(warning)
    return {"changed": linked or bool(outdated), "current": True, "certificate": certificate}


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "sha256": {"type": "str"},
            "content": {"type": "str", "no_log": True},  # no secret, but far too long for the system's log
            "bench_sha256": {"type": "str"},
            "bench_content": {"type": "str", "no_log": True},
            "layout": {"type": "dict"},
            "waive": {"type": "list", "elements": "str", "default": []},
            "acknowledge": {"type": "list", "elements": "str", "default": []},
            "thresholds": {"type": "dict", "default": {}},
            "min_firmware": {"type": "raw"},
            "scratch": {"type": "list", "elements": "str", "default": []},
            "passive": {"type": "bool", "default": False, "no_log": False},
            "acceptance": {"type": "bool", "default": False},
            "timeout": {"type": "float", "default": 120},
            "lock_timeout": {"type": "float"},
        },
        supports_check_mode=True,
    )
    outdated = outdated_programs(module.params)
    current = not outdated
    if module.check_mode:
        lacks_links, _warnings = status_links.install(check_mode=True)
        module.exit_json(changed=lacks_links or not current, current=current, certificate=None)
    if not all(content for _path, _sha256, content in outdated):
        module.exit_json(changed=False, current=False, certificate=None)
    seconds = module.params["lock_timeout"]
    result = enter(
        "acceptance" if module.params["acceptance"] else "validate",
        {"variables": {} if seconds is None else {"pmem_lock_timeout": math.ceil(seconds)}},
        lambda _layout: certify(module, outdated),
    )
    if result.get("failed"):
        outcome = "incomplete" if result["outcome"] == "error" else result["outcome"]
        module.fail_json(**{**result, "outcome": outcome}, current=current, certificate=None)
    module.exit_json(**result)


if __name__ == "__main__":
    main()
