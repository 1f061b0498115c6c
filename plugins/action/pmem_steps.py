"""Shows the steps of one stage of a plan. It never contacts a node."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils.contracts.changes import as_change
from ..module_utils.contracts.refusals import refused
from ..module_utils.model.refusal import Refusal
from ..module_utils.planner.plan import STAGES
from ..plugin_utils.failures import said_once
from ..plugin_utils.module_arguments import checked


class ActionModule(ActionBase):  # type: ignore[misc]
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: Any = None) -> dict[str, Any]:
        arguments = checked("pmem_steps", self._task.args)
        stage, steps_of_stage = arguments["stage"], arguments["plan"]["steps_of_stage"]
        steps = list(steps_of_stage[stage])
        if not steps:
            return {"skipped": True, "msg": "There is nothing to change."}
        done = arguments["previewed"] if self._task.check_mode else []
        waiting = [name for name in STAGES[: STAGES.index(stage)] if steps_of_stage[name] and name not in done]
        if waiting:
            found = f"The {stage} can't be set up yet, because the {' and the '.join(waiting)} need changes first."
            remedy = f"Run the role or tag {waiting[0]} before this one, or run the role daxready.pmem.site."
            return said_once(refused([Refusal("stage-order", found, remedy)]))
        result = as_change(steps) if self._task.check_mode else {"changed": False}
        if arguments["quiet"] or (self._task.check_mode and self._task.diff):
            return result
        return {"changed": result["changed"], "msg": steps, "_ansible_verbose_always": True}
