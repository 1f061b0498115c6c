"""The reading half of each back end. It stands apart so that the validator imports no code that plans or writes."""

from __future__ import annotations

from typing import Callable, Mapping

from ..model import cxl as cxl_model
from ..model.node import Node
from .cxl import reading as cxl_reading
from .optane import model as optane_model
from .optane import reading as optane_reading

# Takes the picture and whether to read sensors. It never raises, and keeps its own findings in Node.backends.
Reader = Callable[[Node, bool], Node]

READERS: Mapping[str, Reader] = {optane_model.BACKEND: optane_reading.read, cxl_model.BACKEND: cxl_reading.read}
