"""The variables that describe what the region back ends have made. Optane's regions last, so they need none."""

from __future__ import annotations

from typing import Any, Mapping

from ..model.node import Node
from .cxl import exporting as cxl


def variables_of(node: Node, indexes: Mapping[str, int]) -> dict[str, Any]:
    """`indexes` has each region's index, by Region.dev."""
    entries = cxl.entries_of(node, indexes)
    return {"pmem_cxl_regions": entries} if entries else {}
