"""Adds what ipmctl sees to the picture of a node."""

from __future__ import annotations

from ...base.commands import find_tool
from ...model.identity import in_order
from ...model.node import Node
from . import ipmctl
from .model import BACKEND
from .unfinished import pending_goals


def read(node: Node, with_sensors: bool) -> Node:
    if not find_tool("ipmctl"):
        return node
    optane = ipmctl.read(with_sensors)
    return node._replace(
        host=node.host._replace(tools=node.host.tools | {"ipmctl"}),
        regions=in_order(ipmctl.with_sockets(node.regions, optane)),
        backends={**node.backends, BACKEND: optane},
        unfinished=(*node.unfinished, *(pending_goals(optane, node.host.boot_id) if optane else ())),
    )
