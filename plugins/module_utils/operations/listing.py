"""What the module pmem_list_devices does."""

from __future__ import annotations

import os
from typing import Any, Mapping

from ..base.errors import InputError, NodeError
from ..contracts.refusals import bad_input, refused
from ..layout.variables import parse
from ..matching.devices import devices
from ..model.refusal import NEEDS_ROOT
from .export.last_declared import last_layout
from .reading import read_node, with_surroundings


def list_devices(variables: Mapping[str, Any] | None) -> dict[str, Any]:
    """Unlike a plan, it takes no lock, and doesn't refuse a node that differs from its layout."""
    if os.geteuid():
        return refused([NEEDS_ROOT])
    try:
        node = read_node(find_users=False, with_sensors=False)
        layout = parse(variables) if variables else last_layout(node)
        return {"changed": False, "devices": devices(with_surroundings(node, layout), layout)}
    except InputError as error:
        return bad_input(error)
    except (NodeError, OSError) as error:
        return {"failed": True, "outcome": "error", "msg": str(error)}
