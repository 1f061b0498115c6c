"""Runs the module of the same name, shows an erasure's progress, and keeps its record on the controller."""

from __future__ import annotations

import time
from pathlib import Path
from typing import Any, Mapping

from ansible.errors import AnsibleConnectionFailure
from ansible.utils.display import Display

from ..module_utils.base.errors import InputError
from ..module_utils.base.units import describe_progress, format_size
from ..module_utils.contracts.refusals import bad_input, refused
from ..module_utils.layout.variables import parse
from ..module_utils.model.refusal import Refusal
from ..plugin_utils import erasure_records, on_node

_ARGUMENTS = {
    "step": {"type": "str", "required": True, "choices": ["plan", "start", "follow"]},
    "variables": {"type": "dict", "default": {}},
    "directory": {"type": "path", "default": "reports"},
}
_RECONNECT_SECONDS = 600
_PAUSE_SECONDS = 10


def describe(progress: Mapping[str, Any]) -> str:
    done, total, seconds = progress["done"], progress["total"], progress["seconds"]
    gained = done - progress["done_before"]
    if not total or gained <= 0:
        return f"{progress['activity']}: {seconds / 60:.0f} min so far"
    left = seconds * (total - done) / gained
    return f"{progress['activity']}: {describe_progress(format_size(done), format_size(total), left)}"


def _failure(message: str, outcome: str = "error") -> dict[str, Any]:
    return {"failed": True, "outcome": outcome, "msg": message}


class ActionModule(on_node.ActionModule):
    _supports_async = False  # the erasure runs in the background by itself

    def call(self, name: str, arguments: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        _checked, arguments = self.validate_argument_spec(_ARGUMENTS)
        self._name, self._task_vars = name, task_vars
        self._host, self._directory = task_vars["inventory_hostname"], Path(arguments["directory"]).absolute()
        if self._task.delegate_to:
            return _failure("pmem_retire can't be used with delegate_to: consent for one host would erase another.")
        if self._task.check_mode and arguments["step"] != "plan":
            return {"changed": False, "skipped": True, "msg": "In check mode, the erasure is only planned."}
        if arguments["step"] == "follow":
            return self._follow()
        try:
            parse(arguments["variables"])
        except InputError as error:
            return bad_input(error)
        problem = erasure_records.problem_with(self._directory, self._host)
        if problem:
            found = f"The erasure record can't be saved on the controller: {problem}."
            return refused([Refusal("unwritable", found, "Fix that, or set pmem_report_dir.")])
        sent = {"step": arguments["step"], "variables": arguments["variables"], "host": self._host}
        result = self.call_once(name, sent, task_vars)
        self._show_new_warnings(result, task_vars)
        return self._keep_record(result)

    def _ask_for_progress(self) -> dict[str, Any]:
        try:
            return self.call_once(self._name, {"step": "follow"}, self._task_vars)
        except AnsibleConnectionFailure as error:
            self._connection._shell.tmpdir = None  # a reboot may take it away
            return _failure(str(error).strip(), "unreachable")

    def _follow(self) -> dict[str, Any]:
        answered = time.monotonic()
        while True:
            result = self._ask_for_progress()
            if "progress" in result:
                answered = time.monotonic()
                Display().display(f"{self._host}: {describe(result['progress'])}")
            elif "record" in result:
                return self._judge(self._keep_record(result))
            elif result.get("outcome") == "error":
                return result
            elif time.monotonic() - answered > _RECONNECT_SECONDS:
                advice = (
                    "The erasure continues on the node without the connection. Run retire.yml again to see its result."
                )
                return _failure(f"{result.get('msg')} {advice}", result.get("outcome", "error"))
            else:  # the connection was lost, or the call was killed with it
                Display().display(f"{self._host}: no answer; trying again")
                time.sleep(_PAUSE_SECONDS)

    def _keep_record(self, result: dict[str, Any]) -> dict[str, Any]:
        if "record" not in result:
            return result
        try:
            path = erasure_records.keep(self._directory, self._host, result["record"])
        except OSError as error:
            return _failure(
                f"The erasure record can't be written to {self._directory}: {error.strerror}. The node keeps its own "
                "copy. Fix that, and run retire.yml again."
            )
        return {**result, "path": str(path)}

    def _judge(self, result: dict[str, Any]) -> dict[str, Any]:
        if result.get("failed"):
            return _failure(result["msg"])  # without the record, which Ansible would print
        record = result["record"]
        if record["result"] != "erased":
            lines = [f"The erasure is NOT confirmed. See {result['path']}.", *record["not_confirmed"]]
            return {**_failure("\n".join(lines)), "changed": True, "path": result["path"]}
        notes = [(note, module["id"] or module["dev"]) for module in record["modules"] for note in module["notes"]]
        for note in dict(notes):
            Display().warning(f"{self._host}: {', '.join(name for said, name in notes if said == note)}: {note}")
        return {**result, "changed": "checked_again" not in record}
