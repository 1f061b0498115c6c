"""Decides which sockets need an ipmctl goal."""

from __future__ import annotations

from ..layout import Layout
from ..model import Node
from ..plan import GoalPlan


def plan_goals(node: Node, layout: Layout) -> GoalPlan:
    """Modules that ipmctl doesn't manage keep the regions they have."""
    return GoalPlan()
