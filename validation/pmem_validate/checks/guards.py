"""When the probe must stay away from a namespace."""

from __future__ import annotations

from typing import Sequence

from ....plugins.module_utils.model.node import Namespace, Node
from ....plugins.module_utils.operations.scratch import require_sound


def require_safe_to_probe(namespaces: Sequence[Namespace], node: Node, maps_a_file: bool) -> None:
    require_sound(node, namespaces, maps_a_file)
