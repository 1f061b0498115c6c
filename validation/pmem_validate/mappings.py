"""The device-mapper layers under a filesystem, and what they do to huge pages."""

from __future__ import annotations

import os
from typing import NamedTuple

from ...plugins.module_utils.adapters.block.blocks import BLOCK_DEVICES
from ...plugins.module_utils.base.commands import run
from ...plugins.module_utils.base.errors import NodeError
from ...plugins.module_utils.base.files import list_directory, read_attribute
from ...plugins.module_utils.base.units import HUGE_PAGE, KIB

_SECTOR = 512


class Leg(NamedTuple):
    """A piece of a lower device."""

    number: str  # major:minor
    shift: int  # in bytes: its place on that device, less its place in the mapping


class Layer(NamedTuple):
    dev: str  # dm-0
    name: str
    uuid: str  # its prefix tells who made it, as LVM- and CRYPT- do
    number: str
    largest_request: int  # max_sectors_kb, in bytes
    chunk: int | None = None  # of a stripe; the smallest, if there are several
    legs: tuple[Leg, ...] = ()  # empty if the table can't be read, or is neither linear nor striped


def layers_under(device: str) -> list[Layer]:
    """From the top down, the device itself included."""
    name = os.path.basename(device)
    lower = [layer for slave in list_directory(f"{BLOCK_DEVICES}/{name}/slaves") for layer in layers_under(slave)]
    dm_name, uuid, number, limit = (
        read_attribute(f"{BLOCK_DEVICES}/{name}/{key}") or ""
        for key in ("dm/name", "dm/uuid", "dev", "queue/max_sectors_kb")
    )
    if not dm_name:
        return lower
    try:
        table = run(["dmsetup", "table", "--", dm_name])
    except NodeError:
        table = ""
    return [Layer(name, dm_name, uuid, number, int(limit or 0) * KIB, *parse_table(table)), *lower]


def parse_table(table: str) -> tuple[int | None, tuple[Leg, ...]]:
    """The smallest chunk, and the legs."""
    chunks, legs = [], []
    for start, _length, kind, *rest in (line.split() for line in table.splitlines() if len(line.split()) >= 3):
        if kind == "striped":
            stripes, chunk, *rest = rest
            chunks += [int(chunk) * _SECTOR] if int(stripes) > 1 else []
        elif kind != "linear":
            return None, ()
        legs += [Leg(number, (int(place) - int(start)) * _SECTOR) for number, place in zip(rest[::2], rest[1::2])]
    return min(chunks, default=None), tuple(legs)


def is_shifted(layers: list[Layer]) -> bool:
    """Whether every 2 MiB boundary of the top layer misses those of the namespaces. False if that can't be told."""
    by_number = {layer.number: layer for layer in layers}

    def shifts(number: str) -> set[int]:
        if number not in by_number:
            return {_partition_start(number)}
        return {leg.shift + lower for leg in by_number[number].legs for lower in shifts(leg.number)}

    is_known = bool(layers) and all(layer.legs for layer in layers)
    return is_known and all(shift % HUGE_PAGE for shift in shifts(layers[0].number))


def _partition_start(number: str) -> int:
    return int(read_attribute(f"/sys/dev/block/{number}/start") or 0) * _SECTOR


def is_limited_by_requests(layer: Layer, kernel: tuple[int, ...]) -> bool:
    """From Linux 5.10 a stripe maps no more at once than its largest request."""
    return layer.chunk is not None and layer.largest_request < HUGE_PAGE and kernel >= (5, 10)
