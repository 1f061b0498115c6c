"""What the devices themselves say of the region that their data was written through (safety rule 4). Pure.

The kernel's labels hold the members and their order, and not the granularity. Nor can trying tell: with several wrong
granularities the info block and the superblock still look sound. So daxready stores the granularity in the label area:

- the UUID of each namespace that it makes carries it, as a stamp;
- for namespaces that others made, a note in the last slot holds the same stamp, and says which namespaces it is about.
"""

from __future__ import annotations

from typing import Iterable, NamedTuple, Sequence

from ...model.cxl import GRANULARITIES, SHARE_UNIT, Assembly, Cxl, CxlDevice, Label, LabelArea
from ...model.identity import SHORT_STAMP_BYTES as STAMP_BYTES
from ...model.identity import digest, stamp_in
from .label_area import NOTE_BYTES, cookie_of

_NOTE_SIGNATURE = b"daxready note 1\0"  # part of the on-media format: never change it
_TAG_BYTES = 8
_SHARE_BITS = 21


class Stamp(NamedTuple):
    granularity: int
    share: int


class Holdings(NamedTuple):
    """What the label areas of some devices hold, for one order of these devices."""

    fitting: tuple[Label, ...] = ()  # one for each namespace that the kernel would show
    others: tuple[Label, ...] = ()  # one for each namespace that needs other devices, or another order
    stamps: frozenset[Stamp] = frozenset()  # of those that fit

    @property
    def labels(self) -> tuple[Label, ...]:
        return (*self.fitting, *self.others)


def stamp_of(assembly: Assembly) -> bytes:
    number = GRANULARITIES.index(assembly.granularity) << _SHARE_BITS | assembly.share // SHARE_UNIT
    return number.to_bytes(STAMP_BYTES, "big")


def _read_stamp(stamp: bytes | None) -> Stamp | None:
    shift, units = divmod(int.from_bytes(stamp or b"", "big"), 1 << _SHARE_BITS)
    return Stamp(GRANULARITIES[shift], units * SHARE_UNIT) if units and shift < len(GRANULARITIES) else None


def stamps_in(uuids: Iterable[str | None]) -> frozenset[Stamp]:
    return frozenset(filter(None, (_read_stamp(stamp_in(uuid)) for uuid in uuids if uuid)))


def note_for(assembly: Assembly, labels: Sequence[Label]) -> bytes:
    stamp = stamp_of(assembly)
    tags = b"".join(_tag(uuid, stamp) for uuid in sorted(label.uuid for label in labels))
    return (_NOTE_SIGNATURE + stamp.ljust(_TAG_BYTES, b"\0") + tags).ljust(NOTE_BYTES, b"\0")[:NOTE_BYTES]


def _tag(uuid: str, stamp: bytes) -> bytes:
    return digest(_NOTE_SIGNATURE + stamp + uuid.encode())[:_TAG_BYTES]


def _noted_stamp(note: bytes, labels: Sequence[Label]) -> Stamp | None:
    """A note outlives the namespaces that it is about, and then says nothing."""
    if not note.startswith(_NOTE_SIGNATURE):
        return None
    stamp, *tags = (note[at : at + _TAG_BYTES] for at in range(len(_NOTE_SIGNATURE), len(note), _TAG_BYTES))
    stamp = stamp[:STAMP_BYTES]
    return _read_stamp(stamp) if any(_tag(label.uuid, stamp) in tags for label in labels) else None


def holdings(cxl: Cxl, devices: Sequence[CxlDevice]) -> Holdings:
    """A label area that hasn't been read counts as empty."""
    areas = [cxl.label_areas.get(device.serial, LabelArea()) for device in devices]
    cookie = cookie_of((device.start_of("pmem"), device.serial) for device in devices)
    in_place = [
        {label.uuid for label in area.labels if (label.cookie, label.ways, label.position) == (cookie, len(areas), at)}
        for at, area in enumerate(areas)
    ]
    on_every_device = set.intersection(*in_place)
    labels = {label.uuid: label for area in reversed(areas) for label in area.labels}
    fitting = tuple(sorted((labels[uuid] for uuid in on_every_device), key=lambda label: label.start))
    others = tuple(label for uuid, label in sorted(labels.items()) if uuid not in on_every_device)
    noted = frozenset(filter(None, (_noted_stamp(area.note, fitting) for area in areas)))
    return Holdings(fitting, others, stamps_in(on_every_device) or noted)


def stored_order(cxl: Cxl, uuid: str) -> tuple[int, ...] | None:
    """The serial numbers of a namespace's devices. None unless the labels of them all have been read."""
    found = {
        label.position: (serial, label.ways)
        for serial, area in cxl.label_areas.items()
        for label in area.labels
        if label.uuid == uuid
    }
    is_whole = bool(found) and all(sorted(found) == list(range(ways)) for _serial, ways in found.values())
    return tuple(found[position][0] for position in sorted(found)) if is_whole else None


def is_same_interleave(serials: Sequence[int], granularity: int, other: int) -> bool:
    """With one device, every granularity gives the same bytes."""
    return len(serials) == 1 or granularity == other
