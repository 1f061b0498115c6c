"""What the module pmem_list_devices does."""

from __future__ import annotations

from typing import Any, Mapping

from ..layout.declared import Layout
from ..matching.devices import devices
from .entry import enter_unlocked
from .export.last_declared import last_layout
from .reading import read_node, with_surroundings


def list_devices(parameters: Mapping[str, Any], check_mode: bool = False) -> dict[str, Any]:
    """Unlike a plan, it takes no lock, and doesn't refuse a node that differs from its layout."""
    variables = parameters["layout"]

    def look(declared: Layout) -> dict[str, Any]:
        node = read_node(find_users=False, with_sensors=False)
        layout = declared if variables else last_layout(node)
        return {"changed": False, "devices": devices(with_surroundings(node, layout), layout)}

    return enter_unlocked({"variables": variables}, look)
