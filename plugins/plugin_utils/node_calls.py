"""One call of the program on a node. A node that lacks this release's program is sent it."""

from __future__ import annotations

import base64
from typing import Any, Mapping

from ansible.errors import AnsibleConnectionFailure
from ansible.plugins.action import ActionBase

from ...validation.build import BuildError
from . import built_program

_NEED_THE_PROBE = ("pmem_acceptance", "pmem_benchmark", "pmem_validate")


class NodeCalls(ActionBase):  # type: ignore[misc]
    _is_cut_off = False  # the last call lost the connection
    may_send = True
    needs_probe = False  # even for a module that doesn't use it

    @property
    def is_async(self) -> bool:
        """Then a call returns only a job's id, and Ansible itself fetches the result."""
        return bool(self._task.async_val)

    def call_once(self, name: str, arguments: Mapping[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        request = {"module": name, "arguments": dict(arguments), "fingerprint": built_program.fingerprint()}
        if not self.is_async:
            result = self._start(request, task_vars)
            if not (result.get("lacks_program") and self.may_send):
                return result
        try:
            program = built_program.find(self.needs_probe or name in _NEED_THE_PROBE).read_bytes()
        except BuildError as error:
            return {"failed": True, "outcome": "error", "msg": str(error)}
        return self._start({**request, "program": base64.b64encode(program).decode()}, task_vars)

    def cleanup(self, force: bool = False) -> None:
        """Ansible calls this after run(). With a dead node it would fail, and drop the host from the play."""
        if not self._is_cut_off:
            super().cleanup(force)

    def _start(self, request: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        if self._is_cut_off:
            super().cleanup()  # a reboot may have taken the temporary directory, which Ansible would use again
        try:
            result = self._execute_module(
                "daxready.pmem.pmem_run_program", request, task_vars=task_vars, wrap_async=self.is_async
            )
            super().cleanup()  # now, while losing the connection is still an ordinary failure
        except AnsibleConnectionFailure:
            self._is_cut_off = True
            raise
        self._is_cut_off = False
        return dict(result)
