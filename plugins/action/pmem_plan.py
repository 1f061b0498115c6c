"""Plans a node. In the same call, it can certify one that needs no change."""

from __future__ import annotations

from typing import Any

from . import pmem_apply
from .pmem_validate import arguments_from
from .pmem_verdict import judge


class ActionModule(pmem_apply.ActionModule):
    def call(self, name: str, arguments: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        self.needs_probe = arguments["certify"] != "never"
        if arguments["certify"] == "if-converged":
            arguments["validator"] = arguments_from(arguments["variables"])
        result = super().call(name, arguments, task_vars)
        if "plan" in result:
            is_converged = not (result["plan"]["steps"] or result["plan"]["missing_tools"])
            result["is_done"] = is_converged and not (
                self.needs_probe and judge(result.get("certificate")).get("failed")
            )
        return result
