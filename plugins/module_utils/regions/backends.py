"""The region back ends: each makes the regions of one kind of hardware. To add one, list it here and in readers.py."""

from __future__ import annotations

from typing import Any, Callable, Mapping, NamedTuple

from ..model import cxl as cxl_model
from ..model.node import Node
from ..planner.plan import RegionPlanner
from .cxl import backend as cxl
from .optane import backend as optane
from .optane import model as optane_model
from .readers import READERS, Reader


class Backend(NamedTuple):
    read: Reader
    planner: RegionPlanner
    handlers: Callable[[], Mapping[type, Callable[[Any, Node], None]]]  # the code for each of its actions


BACKENDS = (
    Backend(READERS[optane_model.BACKEND], RegionPlanner(optane.plan, optane.tools, optane.answer), optane.handlers),
    Backend(READERS[cxl_model.BACKEND], RegionPlanner(cxl.plan, cxl.tools, cxl.answer), cxl.handlers),
)
PLANNERS = tuple(backend.planner for backend in BACKENDS)


def handlers() -> Mapping[type, Callable[[Any, Node], None]]:
    return {action: handler for backend in BACKENDS for action, handler in backend.handlers().items()}
