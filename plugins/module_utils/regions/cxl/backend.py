"""CXL as a region back end.

A node compiles what it imports on every call, so each part is imported only when it is needed.
"""

from __future__ import annotations

from typing import Any, Callable, Hashable, Mapping

from ...layout.declared import Layout
from ...model.cxl import BACKEND
from ...model.node import Node
from ...planner.permits.consent import Permits
from ...planner.plan import RegionPlan


def tools(_node: Node) -> frozenset[str]:
    """Devices alone need no tool. The plan asks for it once a region is declared."""
    return frozenset()


def plan(node: Node, layout: Layout, permits: Permits) -> RegionPlan:
    if BACKEND not in node.backends and not layout.cxl_regions:
        return RegionPlan()
    from .planning import plan_regions

    return plan_regions(node, layout, permits)


def answer(node: Node, questions: frozenset[Hashable]) -> Node:
    if BACKEND not in node.backends:
        return node
    from .answering import with_answers

    return with_answers(node, questions)


def handlers() -> Mapping[type, Callable[[Any, Node], None]]:
    from .performing import HANDLERS

    return HANDLERS
