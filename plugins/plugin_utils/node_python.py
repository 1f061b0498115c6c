"""Says when a module failed because the node's Python is too old, which Ansible shows as a syntax error."""

from __future__ import annotations

import re
from typing import Any, Mapping

from ..module_utils.model.refusal import Refusal

OLDEST = (3, 8)
_VERSION = "import sys; print('version %d.%d' % sys.version_info[:2])"
_NOT_FOUND = 127


def refusal_for(action: Any, result: Mapping[str, Any], task_vars: Mapping[str, Any]) -> Refusal | None:
    """`result` is what a module returned to `action`. The node is asked only if the module broke."""
    if not result.get("failed") or "outcome" in result:
        return None
    interpreter = _interpreter(action, result, task_vars)
    asked = action._low_level_execute_command(f'{interpreter} -c "{_VERSION}"', sudoable=False)
    version = re.search(r"version (\d+)\.(\d+)", asked["stdout"])
    if version and (int(version[1]), int(version[2])) < OLDEST:
        found = f"This node's {interpreter} is Python {version[1]}.{version[2]}"
    elif asked["rc"] == _NOT_FOUND:
        found = f"This node has no {interpreter}"
    else:
        return None
    needed = f"daxready needs Python {OLDEST[0]}.{OLDEST[1]} or later"
    return Refusal("python-version", f"{found}, and {needed}.", _remedy(action))


def _interpreter(action: Any, result: Mapping[str, Any], task_vars: Mapping[str, Any]) -> str:
    chosen = str(action._templar.template(task_vars.get("ansible_python_interpreter") or "auto"))
    if not chosen.startswith("auto"):
        return chosen
    facts = {**task_vars.get("ansible_facts", {}), **result.get("ansible_facts", {})}
    return str(facts.get("discovered_interpreter_python") or "/usr/bin/python3")


def _remedy(action: Any) -> str:
    names = [f"python3.{minor}" for minor in range(OLDEST[1], 21)]
    search = "; ".join(f"{name} -c pass && command -v {name}" for name in names)
    newer = re.search(r"^/\S+", action._low_level_execute_command(search, sudoable=False)["stdout"], re.MULTILINE)
    if newer:
        return f"Set ansible_python_interpreter: {newer[0]} in the inventory."
    return (
        "Install a newer one (python3.11 on RHEL 8, python311 on SLES 15), and set ansible_python_interpreter to "
        "its path."
    )
