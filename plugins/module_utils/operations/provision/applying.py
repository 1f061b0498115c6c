"""What the module pmem_apply does."""

from __future__ import annotations

from typing import Any, Mapping, Sequence

from ...apply.performer import Performer
from ...apply.stage import run_stage
from ...contracts.changes import as_change
from ...layout.declared import Layout
from ...model.node import Node
from ...planner.plan import Step
from ...regions import backends
from . import provisioning
from .planning import plan_node


def apply_stage(parameters: Mapping[str, Any]) -> dict[str, Any]:
    done: list[str] = []
    warnings: list[str] = []

    def perform(node: Node, steps: Sequence[Step]) -> None:
        handlers = backends.handlers() if parameters["stage"] == "regions" else {}
        Performer(node, lambda action: done.append(action.describe()), warnings.append, handlers).perform_all(steps)

    def apply(layout: Layout) -> dict[str, Any]:
        limits = provisioning.read_limits(parameters)
        node, plan = run_stage(
            parameters["stage"], layout, lambda: provisioning.read(layout), perform, backends.PLANNERS, limits
        )
        # Consent that this very run used up looks unused afterwards.
        plan = plan._replace(warnings=(*warnings, *plan.warnings), unused_consent=())
        return provisioning.summarise(node, layout, plan)

    result = provisioning.under_lock(parameters, apply)
    return {**result, "done": done, **as_change(done)}


def preview_stage(parameters: Mapping[str, Any]) -> dict[str, Any]:
    result = plan_node(parameters, check_mode=True)
    if "plan" not in result:
        return result
    return {**result, "done": [], **as_change(result["plan"]["steps_of_stage"][parameters["stage"]])}
