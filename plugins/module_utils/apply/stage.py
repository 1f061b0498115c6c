"""One stage: read, plan, act, and read again until the stage has nothing left to do."""

from __future__ import annotations

from typing import Callable, Sequence

from ..base.errors import NodeError
from ..layout.declared import Layout
from ..model.node import Node
from ..planner.node_plan import make_plan
from ..planner.plan import STAGES, Action, Plan, RegionPlanner

# Enabling a namespace can reveal more to do, and so can finishing an interrupted removal.
MAX_ROUNDS = 4


def run_stage(
    stage: str,
    layout: Layout,
    read: Callable[[], Node],
    perform: Callable[[Node, Sequence[Action]], None],
    backends: Sequence[RegionPlanner] = (),
) -> tuple[Node, Plan]:
    """Returns the node and the plan as they are afterwards. The caller holds the node's lock."""
    previous: list[str] = []
    for _ in range(MAX_ROUNDS):
        node = read()
        plan = make_plan(node, layout, backends)
        steps = plan.of_stage(stage)
        if not steps:
            return node, plan
        if any(step.estimated for step in steps) or any(map(plan.of_stage, STAGES[: STAGES.index(stage)])):
            lacking = f" It lacks {', '.join(plan.missing_tools)}." if plan.missing_tools else ""
            raise NodeError(f"The node isn't ready for its {stage} stage.{lacking} Run the whole playbook again.")
        described = [step.action.describe() for step in steps]
        if described == previous:
            break
        previous = described
        perform(node, [step.action for step in steps])
    raise NodeError(f"These steps were carried out, and did not take effect: {'; '.join(previous)}. See `dmesg`.")
