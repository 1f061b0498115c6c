"""Where the bytes of a block device appear in a device-mapper device on top of it."""

from __future__ import annotations

from typing import Iterator, NamedTuple

from ...base.commands import run
from ...base.errors import NodeError
from ...model.damage import Span, inside

_SECTOR = 512


class Mapped(NamedTuple):
    span: Span  # on the lower device
    start: int  # on the upper one


def read_table(name: str) -> str:
    return run(["dmsetup", "table", "--", name])


def follow(table: str, device_number: str, span: Span) -> list[Mapped]:
    """Raises NodeError if the device is under a target that isn't `linear` or `striped`."""
    found: list[Mapped] = []
    for line in table.splitlines():
        fields = line.split()
        if device_number not in fields[3:]:
            continue
        start, length, target, arguments = int(fields[0]) * _SECTOR, int(fields[1]) * _SECTOR, fields[2], fields[3:]
        if target == "linear":
            found += _in_stripes(span, start, length, length, arguments, device_number)
        elif target == "striped":
            found += _in_stripes(span, start, length, int(arguments[1]) * _SECTOR, arguments[2:], device_number)
        else:
            raise NodeError(f"daxready can't trace blocks through the device-mapper target {target}")
    return found


def _in_stripes(span: Span, start: int, length: int, chunk: int, members: list[str], number: str) -> Iterator[Mapped]:
    """`members` holds a device number and a first sector for each stripe. A linear target is one chunk."""
    stripes = len(members) // 2
    for stripe, (member, first_sector) in enumerate(zip(members[::2], members[1::2])):
        first = int(first_sector) * _SECTOR
        for part in inside([span], [Span(first, first + length // stripes)]) if member == number else ():
            position = part.start
            while position < part.end:
                row, within = divmod(position - first, chunk)
                end = min(part.end, position + chunk - within)
                yield Mapped(Span(position, end), start + (row * stripes + stripe) * chunk + within)
                position = end
