"""The node's modules, regions and namespaces, as the certificate and pmem-status list them."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Mapping, NamedTuple, Sequence

from ...plugins.module_utils.adapters.mounts import paths
from ...plugins.module_utils.contracts.certificate import FilesystemEntry, ModuleEntry, NamespaceEntry, RegionEntry
from ...plugins.module_utils.contracts.health import ModuleReading
from ...plugins.module_utils.layout.certifying import MinimumFirmware
from ...plugins.module_utils.model.cxl import format_serials
from ...plugins.module_utils.model.node import Module, Mount, Namespace, Node, Region
from .cxl_topology import device_of
from .facts import Facts
from .jobs import within
from .result import CouldNotRun
from .targets import Target, all_filesystems


class Space(NamedTuple):
    size: int | None = None
    free: int | None = None  # for an ordinary user


def read_space(node: Node, seconds: float) -> dict[str, Space]:
    """By Mount.device_number. A filesystem that is hidden, or doesn't answer in time, is left out."""
    found: dict[str, Space] = {}

    def read_all() -> None:
        for mount in (mount for namespace in node.namespaces for mount in namespace.all_mounts):
            if mount.device_number not in found and _is_visible(mount, node.mounts):
                with suppress(OSError):
                    space = os.statvfs(mount.path)
                    found[mount.device_number] = Space(space.f_blocks * space.f_frsize, space.f_bavail * space.f_frsize)

    with suppress(CouldNotRun):
        within(seconds, read_all)
    return dict(found)


def _is_visible(mount: Mount, mount_table: Sequence[Mount]) -> bool:
    on_top = paths.mount_holding(mount.path, mount_table)
    return on_top is not None and on_top.device_number == mount.device_number


def module_entry(module: Module, reading: ModuleReading, node: Node, minimums: MinimumFirmware) -> ModuleEntry:
    health, cxl_device = reading.health, device_of(module, node)
    return {
        "dev": module.dev,
        "id": module.id,
        "handle": module.handle,
        "serial": format_serials([cxl_device.serial]) if cxl_device else module.serial,
        "slot": reading.slot,
        "socket": reading.socket,
        "kind": reading.kind,
        "size": reading.size,
        "firmware": reading.firmware,
        "min_firmware": minimums.of(reading.kind),
        "locked": reading.locked,
        "health": None if health.state == "unknown" else health.state,
        "life_used_percent": health.life_used_percent,
        "spares_percent": health.spares_percent,
        "media_celsius": health.media_celsius,
        "controller_celsius": health.controller_celsius,
        "dirty_shutdowns": health.dirty_shutdowns,
    }


def region_entries(facts: Facts, space: Mapping[str, Space]) -> list[RegionEntry]:
    filesystems = all_filesystems(facts)
    return [_region(region, facts, filesystems, space) for region in facts.node.regions]


def _region(region: Region, facts: Facts, filesystems: Sequence[Target], space: Mapping[str, Space]) -> RegionEntry:
    lists_errors = facts.privileged and region.enabled and "ndctl" in facts.node.host.tools
    namespaces = []
    for namespace in region.namespaces:
        mounts = [target.mount for target in filesystems if target.mount and namespace in target.namespaces]
        bad_bytes = region.bad_bytes_in(namespace) or (0 if lists_errors else None)
        namespaces.append(_namespace(namespace, bad_bytes, [_filesystem(mount, space) for mount in mounts]))
    return {
        "dev": region.dev,
        "socket": region.socket,
        "numa_node": region.numa_node,
        "size": region.size,
        "available": region.available,
        "enabled": region.enabled,
        "modules": region.modules,
        "persistence_domain": region.persistence_domain,
        "bad_bytes": sum(bad.length for bad in region.bad_ranges) or (0 if lists_errors else None),
        "namespaces": namespaces,
    }


def _namespace(namespace: Namespace, bad_bytes: int | None, filesystems: list[FilesystemEntry]) -> NamespaceEntry:
    return {
        "dev": namespace.dev,
        "name": namespace.name,
        "uuid": namespace.uuid,
        "mode": namespace.mode,
        "enabled": namespace.enabled and not namespace.lacks_driver,
        "system_ram": namespace.system_ram,
        "start": namespace.start,
        "size": namespace.size,
        "usable": namespace.usable,
        "align": namespace.align,
        "device": namespace.device,
        "bad_bytes": bad_bytes,
        "mounts": [mount.path for mount in namespace.all_mounts],
        "filesystems": filesystems,
    }


def _filesystem(mount: Mount, space: Mapping[str, Space]) -> FilesystemEntry:
    size, free = space.get(mount.device_number, Space())
    return {"mount": mount.path, "type": mount.filesystem, "dax": mount.dax, "size": size, "free": free}
