"""Which CXL regions a node is meant to have, and what a key that is left out means (safety rule 5). Pure."""

from __future__ import annotations

from typing import Sequence

from ...layout.cxl_regions import CxlEntry
from ...layout.declared import Layout
from ...layout.namespace_keys import SYSTEM_RAM
from ...model.cxl import Assembly, Cxl, CxlRegion
from ...model.ram import DaxDevice
from .geometry import is_same_interleave


def in_force(cxl: Cxl, layout: Layout) -> list[CxlEntry]:
    return [*(layout.cxl_regions or ()), *map(entry_of, unlisted(cxl, layout))]


def unlisted(cxl: Cxl, layout: Layout) -> list[Assembly]:
    """Stored regions that no entry speaks of. They are kept, because their mounts depend on them."""
    return [stored for stored in cxl.stored if not any(speaks_of(entry, stored) for entry in layout.cxl_regions or ())]


def speaks_of(entry: CxlEntry, assembly: Assembly) -> bool:
    if entry.name == assembly.name:
        return True
    if entry.absent:
        return (entry.type, set(entry.serials)) == (assembly.type, set(assembly.serials))
    return overlap(entry, assembly)


def overlap(entry: CxlEntry, other: CxlEntry | Assembly | CxlRegion) -> bool:
    return entry.type == other.type and not set(entry.serials).isdisjoint(other.serials)


def entry_of(assembly: Assembly) -> CxlEntry:
    return CxlEntry(assembly.name, assembly.type, assembly.serials, assembly.granularity)


def stored_for(cxl: Cxl, entry: CxlEntry) -> Assembly | None:
    """By its devices or else by its name, so that either can change."""
    by_name = (stored for stored in cxl.stored if (stored.name, stored.type) == (entry.name, entry.type))
    return next((stored for stored in cxl.stored if overlap(entry, stored)), None) or next(by_name, None)


def is_as_declared(region: CxlRegion, entry: CxlEntry) -> bool:
    granularity = entry.granularity or region.granularity
    has_order = (region.type, region.serials) == (entry.type, entry.serials)
    return has_order and region.committed and is_same_interleave(entry.serials, region.granularity, granularity)


def with_mode(assembly: Assembly, entry: CxlEntry, stored: Assembly | None, device: DaxDevice | None) -> Assembly:
    """`device` is that of a running region. A region that somebody else made a devdax stays one."""
    if assembly.type != "ram":
        return assembly
    found = "devdax" if device and not device.is_ram else SYSTEM_RAM
    mode = entry.mode or (SYSTEM_RAM if entry.movable is not None else stored.mode if stored else found)
    if mode == SYSTEM_RAM:
        choices = (entry.movable, stored.movable if stored else None, True)
        return assembly._replace(mode=mode, movable=next(choice for choice in choices if choice is not None))
    was_ram = bool(stored and (stored.mode == SYSTEM_RAM or stored.has_old_pages))
    return assembly._replace(mode=mode, has_old_pages=was_ram or not device or device.is_ram)


def is_firmwares_ram(region: CxlRegion, stored: Assembly | None) -> bool:
    """Firmware can give a region to the kernel as ordinary RAM. It then has no dax device, and no mode to set."""
    had_dax_device = stored is not None and (stored.mode, stored.movable) != (SYSTEM_RAM, None)
    return region.type == "ram" and not region.dax and region.maker != "daxready" and not had_dax_device


def tools_for(assemblies: Sequence[Assembly]) -> frozenset[str]:
    """What a boot needs for them."""
    sets_mode = any(each.mode == "devdax" or each.movable is not None for each in assemblies)
    return frozenset({"cxl", "daxctl"} if sets_mode else {"cxl"} if assemblies else ())
