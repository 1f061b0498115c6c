"""Runs the module of the same name. A module can't print progress, so a long wait is split into many calls."""

from __future__ import annotations

import time
from typing import Any

from ansible.utils.display import Display

from ..plugin_utils import on_node

_DAY = 86_400


class ActionModule(on_node.ActionModule):
    def call(self, name: str, arguments: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        host, started = task_vars.get("inventory_hostname"), time.monotonic()
        result = self.call_once(name, arguments, task_vars)
        while arguments.get("step") == "wait" and result.get("scrubbing"):
            seconds = time.monotonic() - started
            still_running = f"The scrub is still running after {seconds / 60:.0f} min."
            if seconds >= float(arguments.get("scrub_timeout", _DAY)):
                remedy = "Nothing was cleared. Run again to continue waiting, or raise pmem_scrub_timeout."
                return {"failed": True, "outcome": "error", "msg": f"{still_running} {remedy}"}
            Display().display(f"{host}: {still_running}")
            result = self.call_once(name, arguments, task_vars)
        if result.get("can_scrub") is False:
            Display().display(
                f"{host}: This platform has no scrub (a scan for media errors). daxready sees only the errors that "
                "the kernel already knows."
            )
        for notice in result.get("notices", []):
            Display().warning(f"{host}: {notice}")
        return result
