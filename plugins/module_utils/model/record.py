"""What daxready remembers about a node between runs. Losing it loses no data: it only makes runs more careful."""

from __future__ import annotations

from typing import Any, Mapping, NamedTuple


class KnownRegion(NamedTuple):
    key: str
    position: int  # the {index} of names and mounts
    socket: int | None
    names: tuple[str, ...] = ()


class Released(NamedTuple):
    """Free space whose contents the operator gave up, so that leftovers there need no second consent."""

    region: str
    start: int
    end: int
    erased_uuids: tuple[str, ...] = ()


class Record(NamedTuple):
    declared: Mapping[str, Any] | None = None  # the pmem_* variables that describe the layout
    regions: tuple[KnownRegion, ...] = ()
    adopted: Mapping[str, str] = {}  # declared name -> UUID, where the label doesn't carry the name
    released: tuple[Released, ...] = ()
    formatting: tuple[str, ...] = ()  # namespaces (by UUID) and label areas (by region key) begun and not seen to end
    removing: Mapping[str, str] = {}  # UUID -> the consent under which a run set out to remove the namespace


def without_extent(released: tuple[Released, ...], region: str, start: int, end: int) -> tuple[Released, ...]:
    """Space stops being released once a namespace stands on it."""
    kept = []
    for extent in released:
        if extent.region != region or extent.end <= start or end <= extent.start:
            kept.append(extent)
        else:
            kept += [extent._replace(end=start), extent._replace(start=end)]
    return tuple(extent for extent in kept if extent.start < extent.end)
