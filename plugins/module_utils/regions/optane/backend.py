"""Optane as a region back end."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Callable, Hashable, Mapping

from ...layout.declared import Layout
from ...model.node import Node
from ..interface import Backend
from . import describing, dimm_health, erasing, reading
from .model import BACKEND, optane_of

if TYPE_CHECKING:
    from ...planner.permits.consent import Permits
    from ...planner.plan import RegionPlan


def tools(node: Node) -> frozenset[str]:
    return frozenset({"ipmctl"} if any(module.is_optane for module in node.modules) else ())


def plan(node: Node, layout: Layout, permits: Permits) -> RegionPlan:
    from ...planner.plan import RegionPlan

    if layout.teardown or (optane_of(node) is None and not tools(node)):
        return RegionPlan()
    from .planning import plan_goals

    return plan_goals(node, layout, permits)


def answer(node: Node, questions: frozenset[Hashable]) -> Node:
    from .answering import with_answers

    return with_answers(node, questions)


def handlers() -> Mapping[type, Callable[[Any, Node], None]]:
    from .performing import HANDLERS

    return HANDLERS


OPTANE = Backend(
    BACKEND,
    reading.read,
    plan,
    answer,
    handlers,
    tools=tools,
    complete_reading=dimm_health.add_to,
    lost_modules=dimm_health.modules_unseen_by_kernel,
    findings=dimm_health.unseen_by_kernel,
    interleave=dimm_health.interleave,
    shortfalls=dimm_health.region_shortfalls,
    tool_versions=dimm_health.tool_versions,
    complete_erasable=erasing.complete,
    info=describing.info,
)
