"""Optane as a region back end.

A node compiles what it imports on every call, so each part is imported only when it is needed.
"""

from __future__ import annotations

from typing import Any, Callable, Hashable, Mapping

from ...layout.declared import Layout
from ...model.node import Node
from ...planner.permits.consent import Permits
from ...planner.plan import RegionPlan
from .model import optane_of


def tools(node: Node) -> frozenset[str]:
    return frozenset({"ipmctl"} if any(module.is_optane for module in node.modules) else ())


def plan(node: Node, layout: Layout, permits: Permits) -> RegionPlan:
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
