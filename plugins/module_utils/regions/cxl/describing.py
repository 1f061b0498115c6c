"""The CXL devices and regions, as the certificate, pmem-status and pmem_info list them. Pure."""

from __future__ import annotations

from typing import Any, Iterator

from ...contracts.certificate import CxlDeviceEntry, CxlRegionEntry
from ...contracts.module_reading import RunningRegion
from ...model.cxl import Cxl, CxlDevice, CxlRegion, cxl_of, describe_geometry, format_serials
from ...model.node import Node


def running_regions(node: Node) -> Iterator[RunningRegion]:
    cxl = cxl_of(node)
    for region in cxl.regions:
        assembly = cxl.assembly_of(region)
        yield RunningRegion(
            dev=region.dev,
            name=assembly.name if assembly else None,
            identity=f"{region.type} {format_serials(sorted(region.serials))}",
            description=f"a CXL {region.type} region on {describe_geometry(region.serials, region.granularity)}",
            is_up=region.committed and region.enabled,
            is_ram=region.type == "ram",
            dax=region.dax,
        )


def topology(node: Node) -> dict[str, Any]:
    cxl = cxl_of(node)
    return {
        "cxl_devices": [_device(device) for device in sorted(cxl.devices, key=lambda device: device.serial)],
        "cxl_regions": [_region(region, cxl) for region in cxl.regions],
    }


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
