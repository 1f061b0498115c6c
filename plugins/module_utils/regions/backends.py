"""The region back ends: each makes the regions of one kind of hardware. To add one, list it here and in readers.py."""

from __future__ import annotations

from typing import Any, Callable, Mapping, NamedTuple

from ..model.node import Node
from ..planner.plan import RegionPlanner
from .optane import model as optane_model
from .optane import performing as optane_performing
from .optane import planning as optane_planning
from .readers import READERS, Reader


class Backend(NamedTuple):
    read: Reader
    planner: RegionPlanner
    perform: Mapping[type, Callable[[Any, Node], None]]  # the code for each of its actions


BACKENDS = (
    Backend(
        READERS[optane_model.BACKEND],
        RegionPlanner(optane_planning.plan_goals, optane_planning.tools_for),
        optane_performing.HANDLERS,
    ),
)
PLANNERS = tuple(backend.planner for backend in BACKENDS)
HANDLERS = {action: handler for backend in BACKENDS for action, handler in backend.perform.items()}
