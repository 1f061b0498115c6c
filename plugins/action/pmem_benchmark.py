"""Starts or follows a benchmark on a node."""

from __future__ import annotations

from typing import Any

from ..plugin_utils import on_node


class ActionModule(on_node.ActionModule):
    def call(self, name: str, arguments: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        may_start = bool(arguments.pop("program"))
        return self.call_once(name, {**arguments, "may_start": may_start}, task_vars)
