"""Fails a host, saying in what state it is left."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..plugin_utils.failures import said_once


class ActionModule(ActionBase):  # type: ignore[misc]
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        required = {"type": "str", "required": True}
        codes = {"type": "list", "elements": "str", "default": []}
        _checked, arguments = self.validate_argument_spec({"outcome": required, "msg": required, "codes": codes})
        return said_once({"failed": True, **arguments})
