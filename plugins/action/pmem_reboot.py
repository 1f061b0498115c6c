"""Ansible's reboot, but never under another daxready run, and not once another node has failed to come back.

The same cause, such as a BIOS that hangs on a goal, would probably stop the next node from booting too.
"""

from __future__ import annotations

from typing import Any

from ansible.plugins.action.reboot import ActionModule as Reboot

from ..plugin_utils import run_notes
from ..plugin_utils.module_arguments import checked
from ..plugin_utils.node_calls import NodeCalls

_FOR_THE_NODE = ("variables", "operation")


class ActionModule(NodeCalls, Reboot):  # type: ignore[misc]
    _VALID_ARGS = Reboot._VALID_ARGS | set(_FOR_THE_NODE)

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        lost_nodes = run_notes.path("lost-nodes")
        if lost_nodes.exists():
            names = ", ".join(lost_nodes.read_text(encoding="utf-8").splitlines()) or "another node"
            message = f"this node was not rebooted, because {names} did not come back from a reboot"
            return {"failed": True, "rebooted": False, "held_back": True, "msg": message}
        announced = self._announce(task_vars, cancel=False)
        if announced.get("failed"):
            return {**announced, "rebooted": False}
        result: dict[str, Any] = super().run(tmp, task_vars)
        if not result.get("rebooted"):
            self._announce(task_vars, cancel=True)
        if result.get("failed") and result.get("rebooted"):
            with lost_nodes.open("a", encoding="utf-8") as file:
                file.write(f"{(task_vars or {}).get('inventory_hostname')}\n")
        return result

    def _announce(self, task_vars: dict[str, Any] | None, cancel: bool) -> dict[str, Any]:
        if self._task.check_mode:
            return {}
        arguments = {name: value for name, value in self._task.args.items() if name in _FOR_THE_NODE}
        return self.call_once("pmem_reboot", checked("pmem_reboot", {**arguments, "cancel": cancel}), task_vars or {})
