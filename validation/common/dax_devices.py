"""What each dax device belongs to, and the name that an operator knows it by."""

from __future__ import annotations

from typing import NamedTuple

from ...plugins.module_utils.model.cxl import CxlRegion, cxl_of
from ...plugins.module_utils.model.node import Namespace, Node
from ...plugins.module_utils.model.ram import DaxDevice


class NamedDevice(NamedTuple):
    name: str
    device: DaxDevice
    namespace: Namespace | None = None
    cxl_region: CxlRegion | None = None


def used_as_ram(node: Node) -> list[NamedDevice]:
    """Declared or not, online or not."""
    return [_named(device, node) for device in node.memory.devices if device.is_ram]


def _named(device: DaxDevice, node: Node) -> NamedDevice:
    for namespace in node.namespaces:
        if node.memory.device(namespace.device) == device:
            return NamedDevice(node.title_of(namespace), device, namespace)
    cxl = cxl_of(node)
    region = next((region for region in cxl.regions if region.dax == device.dev), None)
    assembly = cxl.assembly_of(region) if region else None
    return NamedDevice(assembly.name if assembly else device.dev, device, cxl_region=region)
