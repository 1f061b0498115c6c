"""Fails a host, saying in what state it is left."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..plugin_utils.failures import said_once
from ..plugin_utils.module_arguments import checked


class ActionModule(ActionBase):  # type: ignore[misc]
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        return said_once({"failed": True, **checked("pmem_stop", self._task.args)})
