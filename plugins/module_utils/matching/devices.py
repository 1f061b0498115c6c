"""The fact pmem_devices."""

from __future__ import annotations

from typing import Any

from ..layout.declared import Layout
from ..layout.namespace_keys import SYSTEM_RAM
from ..model.node import Namespace, Node
from .audit import audit


def devices(node: Node, layout: Layout) -> list[dict[str, Any]]:
    """The declared namespaces that exist."""
    listed = []
    for expected in audit(node, layout).expectations:
        namespace, volume = expected.namespace, expected.volume
        if namespace:
            mounted = [mount.path for mount in volume.mounts] if volume else []
            region = node.region_of(namespace)
            listed.append(
                {
                    "name": expected.name,
                    "entry": expected.entry,
                    "uuid": namespace.listed_uuid,
                    "label_uuid": namespace.label_uuid,
                    "info_uuid": namespace.info_uuid,
                    "mode": SYSTEM_RAM if expected.system_ram and namespace.system_ram else namespace.mode,
                    "device": volume.device if volume else namespace.device,
                    "link": f"/dev/daxready/{expected.name}" if expected.name in node.links else None,
                    "socket": region.socket,
                    "numa_node": region.numa_node,
                    "mount": expected.mount if expected.mount in mounted else next(iter(mounted), None),
                    "size": namespace.usable,
                    "ram": _ram(node, namespace),
                }
            )
    return listed


def _ram(node: Node, namespace: Namespace) -> dict[str, Any] | None:
    device = node.memory.device(namespace.device)
    if not device or not device.is_ram:
        return None
    return {
        "numa_node": device.target_node,
        "size": device.online_blocks * (node.memory.block_size or 0),
        "movable": bool(device.online_blocks) and not device.blocks_in_other_zone(movable=True),
    }
