"""How pmem-status and the report describe a certificate's system RAM, CXL regions and CXL devices."""

from __future__ import annotations

from ..base.units import format_size
from .certificate import CxlDeviceEntry, CxlRegionEntry, RamEntry


def is_partly_offline(ram: RamEntry) -> bool:
    return ram["online"] is not None and (not ram["online"] or ram["online"] != ram["usable"])


def describe_ram(ram: RamEntry) -> str:
    online, movable = ram["online"], ram["movable"] or 0
    place = "no NUMA node" if ram["numa_node"] is None else f"NUMA node {ram['numa_node']}"
    if online is None:
        return place
    if not online:
        return f"{place}, OFFLINE"
    amount = f"{format_size(online)} online"
    if is_partly_offline(ram):
        amount += f", {format_size((ram['usable'] or 0) - online)} OFFLINE"
    if 0 < movable < online:
        return f"{place}, {amount}, only {format_size(movable)} movable"
    return f"{place}, {amount}, {'movable' if movable else 'not movable'}"


def describe_cxl_region(region: CxlRegionEntry) -> str:
    parts = [region["type"]]
    if len(region["serials"]) > 1:
        parts.append(f"{len(region['serials'])}-way, granularity {region['granularity']}")
    if region["device"]:
        parts.append(region["device"].replace("/dev/", ""))
    if region["made_by"] == "firmware":
        parts.append("made by firmware")
    return ", ".join(parts)


def describe_cxl_capacity(device: CxlDeviceEntry) -> str:
    sizes = {"persistent": device["persistent_size"], "volatile": device["volatile_size"]}
    return ", ".join(f"{format_size(size)} {kind}" for kind, size in sizes.items() if size) or "no capacity"
