"""Adds the CXL devices and regions to the picture of a node."""

from __future__ import annotations

from ...base.files import list_directory
from ...model.cxl import BACKEND
from ...model.node import Node
from . import picture

BUS = "/sys/bus/cxl/devices"


def read(node: Node, with_sensors: bool) -> Node:
    if not list_directory(BUS) and BACKEND not in node.boot.settings:
        return node
    return picture.add_to(node, with_sensors)
