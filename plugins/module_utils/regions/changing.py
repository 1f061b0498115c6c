"""What provisioning asks of all the region back ends."""

from __future__ import annotations

from typing import Any, Callable, Mapping

from ..model.node import Node
from ..planner.plan import RegionPlanner
from .backends import BACKENDS

PLANNERS = tuple(RegionPlanner(backend.plan, backend.tools, backend.answer) for backend in BACKENDS)


def handlers() -> Mapping[type, Callable[[Any, Node], None]]:
    return {action: handler for backend in BACKENDS for action, handler in backend.handlers().items()}
