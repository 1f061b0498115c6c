"""Warnings about an adopted filesystem that differs from the recipe."""

from __future__ import annotations

from typing import Iterator

from ...base.units import HUGE_PAGE, format_size
from ...matching.binding import Binding
from ...model.node import FstabLine, Namespace, Volume, asks_for_dax


def shortfalls(wanted: Binding, namespace: Namespace, volume: Volume, line: FstabLine) -> list[str]:
    found = [*_of_device(wanted, namespace, volume, line), *([] if line.owned_for else _of_line(wanted, line))]
    return (
        [f"{wanted.name} is kept as it is, but is not set up as daxready recommends: {'; '.join(found)}."]
        if found
        else []
    )


def _of_device(wanted: Binding, namespace: Namespace, volume: Volume, line: FstabLine) -> Iterator[str]:
    has_dax = asks_for_dax(line.options)
    if namespace.mode == "raw":
        yield "a raw namespace doesn't support DAX"
    elif namespace.mode == "fsdax" and wanted.entry.dax is not False:
        if not has_dax:
            yield "it is mounted without dax" + (" (set dax: true)" if line.owned_for else "")
        if volume.start % HUGE_PAGE:
            yield f"its partition starts at {format_size(volume.start)}, which prevents huge pages"
        stripe_unit = volume.signature.stripe_unit if volume.signature else None
        if stripe_unit is not None and (not stripe_unit or stripe_unit % HUGE_PAGE):
            yield "its XFS was made without su=2m, so huge pages are unlikely"
    elif has_dax and wanted.entry.dax is False:
        yield "it is mounted with dax, though dax: false is declared"


def _of_line(wanted: Binding, line: FstabLine) -> Iterator[str]:
    which = f"line {line.number} of /etc/fstab, which daxready doesn't edit,"
    if line.source.startswith("/dev/pmem"):
        yield f"{which} names {line.source}, which can be another device after a reboot (use UUID=)"
    lacking = [
        option for option in ("noatime", "nofail", *(wanted.entry.mount_options or ())) if option not in line.options
    ]
    if lacking:
        yield f"{which} lacks {', '.join(lacking)}"
