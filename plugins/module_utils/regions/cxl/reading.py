"""Adds the CXL devices and regions to the picture of a node."""

from __future__ import annotations

from ...base.files import list_directory
from ...model.cxl import BACKEND
from ...model.node import Node

BUS = "/sys/bus/cxl/devices"


def read(node: Node, with_sensors: bool) -> Node:
    if not list_directory(BUS) and BACKEND not in node.boot.settings:
        return node
    from . import picture  # only a node with CXL pays for compiling this

    return picture.add_to(node, with_sensors)
