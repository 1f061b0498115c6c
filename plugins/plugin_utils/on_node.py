"""Runs one of daxready's modules on a node, for the action plugins of the same names.

A lost connection becomes an ordinary failure, which a play can rescue, so that the host still reaches the report.
"""

from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleConnectionFailure
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils.base.errors import InputError
from ..module_utils.base.files import BOOT_ID, read_attribute
from ..module_utils.contracts.changes import as_change
from ..module_utils.contracts.refusals import bad_input, refused
from ..module_utils.layout.variables import parse
from . import node_python, polling
from .failures import said_once

PLANNING_MODULES = ("pmem_plan", "pmem_apply")
_MODULES_WITH_VARIABLES = (*PLANNING_MODULES, "pmem_acceptance")
_PROGRESS_SECONDS = 60


class ActionModule(ActionBase):  # type: ignore[misc]
    _supports_async = True
    _is_cut_off = False  # the last call lost the connection

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        name, arguments = self._task.action.rpartition(".")[2], dict(self._task.args)
        if name in _MODULES_WITH_VARIABLES:
            try:
                parse(arguments.get("variables") or {})
            except InputError as error:
                return said_once(bad_input(error))
            arguments.setdefault("controller_boot_id", read_attribute(BOOT_ID))
        try:
            result = self.call(name, arguments, task_vars or {})
            if result.get("failed") and (refusal := node_python.refusal_for(self, result, task_vars or {})):
                result = refused([refusal])
        except AnsibleConnectionFailure as error:
            result = {"failed": True, "outcome": "unreachable", "msg": str(error).strip()}
        return said_once(result)

    @property
    def is_async(self) -> bool:
        """Then a call returns only a job's id, and Ansible itself fetches the result."""
        return bool(self._task.async_val)

    def call(self, name: str, arguments: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        if name not in PLANNING_MODULES or self.is_async:
            return self.call_once(name, arguments, task_vars)
        result = self._call_until_done(name, {"pause_after": _PROGRESS_SECONDS, **arguments}, task_vars)
        self._show_new_warnings(result, task_vars)
        return result

    def call_once(self, name: str, arguments: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        module = f"daxready.pmem.{name}"
        if self._is_cut_off:
            super().cleanup()  # a reboot may have taken the temporary directory, which Ansible would use again
        try:
            result = dict(self._execute_module(module, dict(arguments), task_vars=task_vars, wrap_async=self.is_async))
            super().cleanup()  # now, while losing the connection is still an ordinary failure
        except AnsibleConnectionFailure:
            self._is_cut_off = True
            raise
        self._is_cut_off = False
        return result

    def cleanup(self, force: bool = False) -> None:
        """Ansible calls this after run(). With a dead node it would fail, and drop the host from the play."""
        if not self._is_cut_off:
            super().cleanup(force)

    def _call_until_done(self, name: str, arguments: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        steps: list[str] = []
        pauses: list[dict[str, Any]] = []

        def go_on() -> dict[str, Any]:
            result = self.call_once(name, arguments, task_vars)
            steps.extend(result.get("done", []))
            # If somebody keeps writing zeros, a read restarts after every pause. One long call avoids that.
            is_stuck = result.get("progress") in pauses and not result.get("done")
            arguments.update(resumes=True, **({"pause_after": None} if is_stuck else {}))
            pauses.append(result.get("progress", {}))
            return result

        result = polling.follow(str(task_vars.get("inventory_hostname")), go_on)
        return {**result, "done": steps, **as_change(steps)} if steps else result

    @staticmethod
    def _show_new_warnings(result: dict[str, Any], task_vars: dict[str, Any]) -> None:
        """With the host's name, which Ansible leaves out of a module's own warnings."""
        shown = (task_vars.get("__pmem_plan") or {}).get("warnings", [])
        for warning in result.get("plan", {}).get("warnings", []):
            if warning not in shown:
                Display().warning(f"{task_vars.get('inventory_hostname')}: {warning}")
