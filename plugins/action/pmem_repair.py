"""Runs a step of a repair on a node. A node can't print progress, so a long wait is split into many calls."""

from __future__ import annotations

import time
from typing import Any

from ansible.utils.display import Display

from ..plugin_utils import on_node, polling


class ActionModule(on_node.ActionModule):
    def call(self, name: str, arguments: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        host, started = str(task_vars.get("inventory_hostname")), time.monotonic()

        def ask() -> dict[str, Any]:
            answer, seconds = self.call_once(name, arguments, task_vars), time.monotonic() - started
            if answer.get("progress") and seconds >= arguments["scrub_timeout"]:
                message = (
                    f"The scrub is still running after {seconds / 60:.0f} min. Nothing was cleared. Run again to "
                    "continue waiting, or raise pmem_scrub_timeout."
                )
                return {"failed": True, "outcome": "error", "msg": message}
            return answer

        result = polling.follow(host, ask)
        if result.get("can_scrub") is False:
            Display().display(
                f"{host}: This platform has no scrub (a scan for media errors). daxready sees only the errors that "
                "the kernel already knows."
            )
        for notice in result.get("notices", []):
            Display().warning(f"{host}: {notice}")
        return result
