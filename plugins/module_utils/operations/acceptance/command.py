"""What the module pmem_acceptance does: the steps of an acceptance test that come before its certificate."""

from __future__ import annotations

import json
import os
import sys
from typing import Any, Mapping

from ...base.commands import attempt
from ...base.errors import InputError, NodeError
from ...base.files import BOOT_ID, read_attribute
from ...base.json_text import parse_json
from ...contracts.acceptance import NOTES, VALIDATOR, Answer, Step
from ...contracts.exit_statuses import WRONG_USAGE
from ...layout import values
from ...layout.declared import Layout
from ...layout.variables import parse
from .. import program
from ..locking import locked

_LONGEST_RUN = 4 * 3600  # a last resort: the validator limits each of its own steps
_NO_CONSENT = (
    "acceptance.yml has to reboot the node, but pmem_allow_reboot is false. No test pattern was stored. Set it to "
    "true, or to deferred if you will reboot the node or cut its power yourself."
)
_PASSIVE = (
    "acceptance.yml writes to the memory and runs every check, so it can't be passive. Remove pmem_validate_passive."
)


def take_step(parameters: Mapping[str, Any], check_mode: bool) -> dict[str, Any]:
    """A failure comes back as a result with `failed` and `outcome`."""
    try:
        layout = parse(parameters["variables"])
        step = _choose_step(parameters, layout)
        if check_mode:
            return {"changed": step != "status", "current": True, "state": "idle"}
        current = program.is_installed(VALIDATOR, parameters["sha256"])
        if not (current or parameters["content"]):
            return {"changed": False, "current": False, "state": "idle"}
        with locked("acceptance", layout.lock_timeout):
            if not current:
                program.install(VALIDATOR, parameters["sha256"], parameters["content"])
        answer = _ask_validator(step, parameters)  # it takes the lock itself, as it does when the timer runs it
        if answer["state"] == "refused":
            raise InputError(answer["messages"])
        if step == "status" and answer["state"] != "rebooted":
            raise InputError([_NO_CONSENT])
    except InputError as error:
        return {"failed": True, "outcome": "refused", "msg": str(error)}
    except (NodeError, OSError) as error:
        return {"failed": True, "outcome": "error", "msg": str(error)}
    return {
        "changed": answer["changed"] or not current,
        "current": True,
        "state": answer["state"],
        "deferred": step == "store-deferred",
        "left_behind": answer["messages"],
    }


def _choose_step(parameters: Mapping[str, Any], layout: Layout) -> Step:
    if os.geteuid():
        raise InputError(["Testing persistent memory needs root. Set `become: true` on the play, or pass --become."])
    if parameters["discard"]:
        return "discard"
    if values.boolean(parameters["variables"].get("pmem_validate_passive") or False):
        raise InputError([_PASSIVE])
    if layout.allow_reboot == "no":
        if not os.path.exists(NOTES):
            raise InputError([_NO_CONSENT])
        return "status"  # finishing a test whose reboot is over needs no consent
    is_controller = parameters["controller_boot_id"] == read_attribute(BOOT_ID)
    return "store-deferred" if layout.allow_reboot == "deferred" or is_controller else "store"


def _ask_validator(step: Step, parameters: Mapping[str, Any]) -> Answer:
    namespaces, scratch = parameters["variables"].get("pmem_namespaces"), ",".join(parameters["scratch"] or ())
    arguments = [
        f"--acceptance={step}",
        f"--timeout={parameters['timeout']}",
        *([f"--scratch={scratch}"] if scratch else []),
        *([] if namespaces is None else ["--layout=-"]),
    ]
    command = [sys.executable, "-I", "-S", VALIDATOR, *arguments]
    completed = attempt(command, _LONGEST_RUN, json.dumps({"pmem_namespaces": namespaces}))
    said = completed.stderr.strip()
    if completed.status == WRONG_USAGE:
        raise InputError([said])
    try:
        answer: Answer = parse_json(completed.stdout)
    except ValueError:
        raise NodeError(said or f"pmem-validate ended with status {completed.status}, and printed nothing") from None
    return answer
