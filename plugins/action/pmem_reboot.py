"""Ansible's reboot, but once a node has not come back, no other node is rebooted in this run.

The same cause, such as a BIOS that hangs on a goal, would probably stop the next node from booting too.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ansible import constants
from ansible.plugins.action.reboot import ActionModule as Reboot


class ActionModule(Reboot):  # type: ignore[misc]
    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        # Each host has a process of its own, and sees no other's result. They all share this run's directory.
        lost_nodes = Path(constants.DEFAULT_LOCAL_TMP) / "daxready-lost-nodes"
        if lost_nodes.exists():
            names = ", ".join(lost_nodes.read_text(encoding="utf-8").splitlines()) or "another node"
            message = f"this node was not rebooted, because {names} did not come back from a reboot"
            return {"failed": True, "rebooted": False, "held_back": True, "msg": message}
        result: dict[str, Any] = super().run(tmp, task_vars)
        if result.get("failed") and result.get("rebooted"):
            with lost_nodes.open("a", encoding="utf-8") as file:
                file.write(f"{(task_vars or {}).get('inventory_hostname')}\n")
        return result
