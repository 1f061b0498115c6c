#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
"""Installs and runs pmem-validate."""

from __future__ import annotations

DOCUMENTATION = r"""
module: pmem_validate
short_description: Certify a node's persistent memory
description:
  - Runs C(/usr/sbin/pmem-validate), returns its certificate, and keeps a copy in C(/var/lib/daxready).
  - A node that isn't certified doesn't fail this task; M(daxready.pmem.pmem_verdict) does that.
  - If the installed program differs and O(content) is not given, nothing is run and RV(current) is false.
author: The daxready maintainers
attributes:
  check_mode:
    description: Says whether the program would be installed. Nothing is run, and there is no certificate.
    support: full
options:
  sha256:
    description: The program's checksum, from the lookup P(daxready.pmem.pmem_program#lookup).
    type: str
    required: true
  content:
    description: The program in base64, from the same lookup.
    type: str
  layout:
    description: The C(pmem_*) variables to judge against. Left out, the layout stored on the node is used.
    type: dict
  waive:
    description: Checks whose failure becomes a recorded warning.
    type: list
    elements: str
    default: []
  acknowledge:
    description: Causes of lasting findings to end, such as C(dirty-shutdown).
    type: list
    elements: str
    default: []
  thresholds:
    description: Limits by name, as for C(pmem-validate --threshold).
    type: dict
    default: {}
  scratch:
    description: devdax namespaces that may be written.
    type: list
    elements: str
    default: []
  passive:
    description: Write to no persistent memory, and time nothing.
    type: bool
    default: false
  acceptance:
    description: Add the check C(survives-reboot), for the pattern that C(acceptance.yml) stored before the reboot.
    type: bool
    default: false
  timeout:
    description: Seconds for each check.
    type: float
    default: 120
  lock_timeout:
    description: Seconds to wait for another daxready run on the node.
    type: float
    default: 300
"""

EXAMPLES = r"""
- name: Certify the node
  daxready.pmem.pmem_validate:
    sha256: "{{ validator.sha256 }}"
    content: "{{ validator.content }}"
  vars:
    validator: "{{ lookup('daxready.pmem.pmem_program', 'pmem-validate', content=true) }}"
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
import os
import sys
from typing import Any, Mapping

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.adapters.state import node_lock
from ..module_utils.base.commands import attempt
from ..module_utils.base.errors import NodeError
from ..module_utils.base.json_text import parse_json
from ..module_utils.commands import program
from ..module_utils.contracts.acceptance import VALIDATOR
from ..module_utils.contracts.checks import CONTROLLER_CHECKS
from ..module_utils.contracts.exit_statuses import WRONG_USAGE
from ..module_utils.layout import certifying

_LONGEST_RUN = 4 * 3600  # a last resort: the validator limits each of its own steps


def arguments_for(params: Mapping[str, Any]) -> list[str]:
    # Joined again, since Ansible cuts `[a,b]` at its commas and leaves the brackets on.
    waived = certifying.waivers(",".join(params["waive"] or ()))
    scratch = ",".join(params["scratch"] or ())
    acknowledged = ",".join(params.get("acknowledge") or ())
    return [
        *("--format=json", "--keep", "--for-ansible", f"--timeout={params['timeout']}"),
        *(f"--waive={check}" for check in waived if check not in CONTROLLER_CHECKS),
        *(f"--threshold={name}={value}" for name, value in (params["thresholds"] or {}).items()),
        *([f"--scratch={scratch}"] if scratch else []),
        *([f"--acknowledge={acknowledged}"] if acknowledged else []),
        *(["--passive"] if params["passive"] else []),
        *(["--acceptance=verify"] if params.get("acceptance") else []),
        *(["--layout=-"] if params["layout"] else []),
    ]


def certify(module: AnsibleModule) -> Any:
    try:
        command = [sys.executable, "-I", "-S", VALIDATOR, *arguments_for(module.params)]
    except ValueError as error:
        module.fail_json(msg=f"waive: {error}", outcome="refused")
    completed = attempt(command, _LONGEST_RUN, json.dumps(module.params["layout"]))
    said = completed.stderr.strip()
    if completed.status == WRONG_USAGE:
        module.fail_json(msg=said, outcome="refused")
    try:
        certificate = parse_json(completed.stdout)
    except ValueError:
        raise NodeError(f"pmem-validate ended with status {completed.status} and no certificate: {said}") from None
    if said:
        module.warn(said)
    return certificate


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "sha256": {"type": "str", "required": True},
            "content": {"type": "str", "no_log": True},  # no secret, but far too long for the system's log
            "layout": {"type": "dict"},
            "waive": {"type": "list", "elements": "str", "default": []},
            "acknowledge": {"type": "list", "elements": "str", "default": []},
            "thresholds": {"type": "dict", "default": {}},
            "scratch": {"type": "list", "elements": "str", "default": []},
            "passive": {"type": "bool", "default": False, "no_log": False},
            "acceptance": {"type": "bool", "default": False},
            "timeout": {"type": "float", "default": 120},
            "lock_timeout": {"type": "float", "default": 300},
        },
        supports_check_mode=True,
    )
    sha256, content = module.params["sha256"], module.params["content"]
    current = program.is_installed(VALIDATOR, sha256)
    if module.check_mode or not (current or content):
        module.exit_json(changed=module.check_mode and not current, current=current, certificate=None)
    if os.geteuid():
        module.fail_json(msg="Only root can certify a node: set `become: true`.", outcome="incomplete")
    try:
        # Under the lock, so that a scratch file never keeps another run from unmounting.
        with node_lock(module.params["lock_timeout"]):
            if not current:
                program.install(VALIDATOR, sha256, content)
            certificate = certify(module)
    except NodeError as error:
        module.fail_json(msg=str(error), outcome="incomplete")
    module.exit_json(changed=not current, current=True, certificate=certificate)


if __name__ == "__main__":
    main()
