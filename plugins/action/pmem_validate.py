"""Runs the validator on a node. Only a node that lacks this release's programs is sent them."""

from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleLookupError

from ..lookup.pmem_program import describe
from ..plugin_utils import on_node

_ARGUMENT_PREFIXES = {"pmem-validate": "", "pmem-bench": "bench_"}


def _programs(argument: str, key: str) -> dict[str, str]:
    return {
        prefix + argument: describe(name, with_content=key == "content")[key]
        for name, prefix in _ARGUMENT_PREFIXES.items()
    }


class ActionModule(on_node.ActionModule):
    def call(self, name: str, arguments: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        if "sha256" in arguments:  # the caller chooses the program
            return self.call_once(name, arguments, task_vars)
        try:
            checksums = _programs("sha256", "sources_sha256")
        except AnsibleLookupError as error:
            return {"failed": True, "outcome": "error", "msg": str(error)}
        if not self.is_async:
            result = self.call_once(name, {**arguments, **checksums}, task_vars)
            if result.get("current", True) or self._task.check_mode:
                return result
        return self.call_once(name, {**arguments, **checksums, **_programs("content", "content")}, task_vars)
