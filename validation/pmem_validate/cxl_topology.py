"""The node's CXL devices and regions, as the certificate and pmem-status list them."""

from __future__ import annotations

from ...plugins.module_utils.contracts.certificate import CxlDeviceEntry, CxlRegionEntry
from ...plugins.module_utils.model.cxl import Cxl, CxlDevice, CxlRegion, cxl_of, format_serials
from ...plugins.module_utils.model.node import Module, Node


def device_of(module: Module, node: Node) -> CxlDevice | None:
    """A device with persistent capacity is also a module to ndctl. A volatile one stands in under its own name."""
    return next((device for device in cxl_of(node).devices if module.dev in (device.module, device.dev)), None)


def name_of(module: Module, node: Node) -> str:
    """ndctl's ID of a CXL device is its serial number in decimal. A node that declares CXL has it in hexadecimal."""
    device = device_of(module, node)
    return format_serials([device.serial]) if device and cxl_of(node).stored else module.id or module.dev


def is_in_declared_region(device: CxlDevice, node: Node) -> bool:
    """Only such a device must answer the tool cxl. A node whose CXL memory is other people's needn't even have it."""
    return any(device.serial in assembly.serials for assembly in cxl_of(node).stored)


def volatile_modules(node: Node) -> list[Module]:
    return [
        Module(device.dev, str(device.serial), health=device.health, kind=device.kind, firmware=device.firmware)
        for device in cxl_of(node).devices
        if is_in_declared_region(device, node) and not device.module
    ]


def device_entries(node: Node) -> list[CxlDeviceEntry]:
    return [_device(device) for device in sorted(cxl_of(node).devices, key=lambda device: device.serial)]


def region_entries(node: Node) -> list[CxlRegionEntry]:
    cxl = cxl_of(node)
    return [_region(region, cxl) for region in cxl.regions]


def _device(device: CxlDevice) -> CxlDeviceEntry:
    return {
        "dev": device.dev,
        "serial": format_serials([device.serial]),
        "module": device.module,
        "socket": device.socket,
        "kind": device.kind,
        "firmware": device.firmware,
        "health": device.health.state if device.health and device.health.state != "unknown" else None,
        "persistent_size": device.pmem_size,
        "volatile_size": device.ram_size,
    }


def _region(region: CxlRegion, cxl: Cxl) -> CxlRegionEntry:
    assembly = cxl.assembly_of(region)
    return {
        "dev": region.dev,
        "name": assembly.name if assembly else None,
        "type": region.type,
        "size": region.size,
        "serials": [format_serials([serial]) for serial in region.serials],
        "granularity": region.granularity,
        "made_by": region.maker,
        "enabled": region.committed and region.enabled,
        "device": region.dax and f"/dev/{region.dax}",
    }
