"""Stores an acceptance test's patterns on a node."""

from __future__ import annotations

from typing import Any

from ..plugin_utils import on_node


class ActionModule(on_node.ActionModule):
    def call(self, name: str, arguments: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        self.may_send = bool(arguments.pop("content") or not arguments["sha256"] or self._task.check_mode)
        result = self.call_once(name, arguments, task_vars)
        return {"changed": False, "current": False, "state": "idle"} if result.get("lacks_program") else result
