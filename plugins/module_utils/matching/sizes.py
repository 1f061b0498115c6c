"""Which sizes a region accepts, and how much of a namespace is left for data."""

from __future__ import annotations

from math import gcd
from typing import NamedTuple

from ..base.units import GIB, HUGE_PAGE, KIB, MIB, round_up
from ..layout.namespace_keys import SYSTEM_RAM, Entry
from ..model.node import Namespace, Region

PAGE = 4 * KIB
PAGE_STRUCTURE = 64  # what the kernel keeps for each page of a DAX namespace
SMALLEST_NAMESPACE = 16 * MIB
SMALLEST_FILESYSTEM = {"xfs": 520 * MIB, "ext4": 8 * MIB}  # XFS needs room for its log between 2 MiB stripes
_BTT_ARENA, _BTT_METADATA, _BTT_SPARE_SECTORS = 512 * GIB, 32 * KIB, 256


class Shape(NamedTuple):
    mode: str
    map: str | None
    align: int | None


def namespace_mode(entry: Entry) -> str | None:
    """The mode that ndctl knows it by."""
    return "devdax" if entry.mode == SYSTEM_RAM else entry.mode


def shape_for(entry: Entry) -> Shape:
    if entry.mode == "sector":
        return Shape("sector", None, None)
    return Shape(namespace_mode(entry) or "fsdax", entry.map or "dev", entry.align or HUGE_PAGE)


def suits(entry: Entry, mode: str) -> bool:
    """Whether a mode is the declared one or, with none declared, one that the other keys allow."""
    if entry.mode:
        return mode == namespace_mode(entry)
    if mode == "devdax":
        return not (entry.mount or entry.mount_options or entry.filesystem in ("xfs", "ext4") or entry.dax is False)
    return mode == "fsdax" or not (entry.dax or entry.align or entry.map)


def granule(region: Region, align: int | None) -> int:
    """Sizes are multiples of the region's alignment, and of the namespace's on each interleaved module."""
    stripe = region.ways * (align or PAGE)
    return region.align * stripe // gcd(region.align, stripe)


def usable(size: int, shape: Shape) -> int:
    if shape.mode == "sector":
        arenas = [_BTT_ARENA] * (size // _BTT_ARENA) + [size % _BTT_ARENA]
        return sum(max(0, (arena - _BTT_METADATA) // (PAGE + 4) - _BTT_SPARE_SECTORS) for arena in arenas) * PAGE
    metadata = 8 * KIB + (page_structures(size) if shape.map == "dev" else 0)
    return max(0, size - round_up(metadata, max(shape.align or 0, HUGE_PAGE)))


def page_structures(size: int) -> int:
    return size // PAGE * PAGE_STRUCTURE


def smallest(region: Region, shape: Shape, filesystem: str | None) -> int:
    step = granule(region, shape.align)
    needed = max(shape.align or PAGE, SMALLEST_FILESYSTEM.get(filesystem or "", 0))
    size = round_up(max(SMALLEST_NAMESPACE, needed), step)
    while usable(size, shape) < needed:
        size += step
    return size


def has_size(namespace: Namespace, region: Region, declared: int) -> bool:
    """Rounding is no drift, and neither is a size copied from ndctl, which lists what is usable."""
    return abs(namespace.size - declared) < granule(region, namespace.align) or namespace.usable == declared
