"""What the devices themselves say of the region that their data was written through (safety rule 4). Pure.

The kernel's labels hold the members and their order, and neither the granularity nor the address. Nor can trying tell:
with several wrong granularities the info block and the superblock still look sound. So each namespace gets a stamp:

- the UUID of a namespace that daxready makes carries it;
- for any other, a note in the label area's last slot holds it, and says which namespaces it is about;
- until a boot has written that note, the stored assembly lists the namespace as seen.

Nothing is assumed of a namespace that has none of these: somebody may have made it with another geometry.
"""

from __future__ import annotations

from typing import Collection, Iterable, Mapping, NamedTuple, Sequence

from ...base.units import format_size, round_down
from ...model.cxl import GRANULARITIES, SHARE_UNIT, Assembly, Cxl, CxlDevice, CxlRegion, Label, LabelArea
from ...model.identity import SHORT_STAMP_BYTES, STAMP_BYTES, digest, stamp_in
from ...model.node import Node
from .addresses import PHASE_BYTES, phase_of
from .label_area import NOTE_BYTES, cookie_of

_NOTE_SIGNATURE = b"daxready note 1\0"  # part of the on-media format: never change it
_TAG_BYTES = 8
_SHARE_BITS = 21
_GEOMETRY = ("type", "serials", "granularity", "phase")


class Stamp(NamedTuple):
    granularity: int
    share: int
    phase: int | None = None  # see addresses.phase_of; release 1.1.0 stored none

    def encoded(self) -> bytes:
        if self.phase is None or not self.share or self.granularity not in GRANULARITIES:
            return b""
        number = GRANULARITIES.index(self.granularity) << _SHARE_BITS | self.share // SHARE_UNIT
        return number.to_bytes(SHORT_STAMP_BYTES, "big") + self.phase.to_bytes(PHASE_BYTES, "big")


class Holdings(NamedTuple):
    """What the label areas of some devices hold, for one order of these devices."""

    fitting: tuple[Label, ...] = ()  # one for each namespace that the kernel would show
    others: tuple[Label, ...] = ()  # one for each namespace that needs other devices, or another order

    @property
    def labels(self) -> tuple[Label, ...]:
        return (*self.fitting, *self.others)

    @property
    def uuids(self) -> list[str]:
        return [label.uuid for label in self.fitting]


def stamp_of(cxl: Cxl, region: CxlRegion) -> Stamp:
    """For a running or a placed region."""
    return Stamp(region.granularity, round_down(region.size // max(region.ways, 1), SHARE_UNIT), phase_of(cxl, region))


def _decoded(stamp: bytes | None) -> Stamp | None:
    short, rest = (stamp or b"")[:SHORT_STAMP_BYTES], (stamp or b"")[SHORT_STAMP_BYTES:]
    shift, units = divmod(int.from_bytes(short, "big"), 1 << _SHARE_BITS)
    phase = int.from_bytes(rest, "big") if rest else None
    return Stamp(GRANULARITIES[shift], units * SHARE_UNIT, phase) if units and shift < len(GRANULARITIES) else None


def stamp_in_uuid(uuid: str) -> Stamp | None:
    return _decoded(stamp_in(uuid))


def without_whole_stamp(uuids: Iterable[str]) -> list[str]:
    return sorted(uuid for uuid in uuids if len(stamp_in(uuid) or b"") < STAMP_BYTES)


def with_seen(cxl: Cxl, assembly: Assembly, region: CxlRegion, uuids: Iterable[str]) -> Assembly:
    """The list only grows while the geometry stays, so that removing a namespace leaves nothing to store."""
    assembly = assembly._replace(phase=phase_of(cxl, region) or 0)
    same = (a for a in cxl.stored if all(getattr(a, key) == getattr(assembly, key) for key in _GEOMETRY))
    return assembly._replace(seen=tuple(without_whole_stamp({*uuids, *(uuid for a in same for uuid in a.seen)})))


def note_for(stamp: Stamp, uuids: Iterable[str]) -> bytes:
    encoded = stamp.encoded()
    tags = b"".join(_tag(uuid, encoded) for uuid in without_whole_stamp(uuids))
    return (_NOTE_SIGNATURE + encoded.ljust(_TAG_BYTES, b"\0") + tags).ljust(NOTE_BYTES, b"\0")[:NOTE_BYTES]


def _tag(uuid: str, stamp: bytes) -> bytes:
    return digest(_NOTE_SIGNATURE + stamp + uuid.encode())[:_TAG_BYTES]


def _noted(note: bytes, uuids: Collection[str]) -> dict[str, Stamp | None]:
    """A note outlives the namespaces that it is about, and then says nothing. A full one is about the rest too."""
    if note.startswith(_NOTE_SIGNATURE):
        head, *tags = (note[at : at + _TAG_BYTES] for at in range(len(_NOTE_SIGNATURE), len(note), _TAG_BYTES))
        for stamp in (head[:STAMP_BYTES], head[:SHORT_STAMP_BYTES]):
            tagged = [uuid for uuid in uuids if _tag(uuid, stamp) in tags]
            if tagged:
                return dict.fromkeys(uuids if any(tags[-1]) else tagged, _decoded(stamp))
    return {}


def written_with(cxl: Cxl, serials: Sequence[int], uuids: Collection[str]) -> dict[str, Stamp | None]:
    """By namespace. The media outrank the root disk, which can only add the phase to what they say."""
    notes = [_noted(cxl.label_areas.get(serial, LabelArea()).note, uuids) for serial in serials]
    stored = next((a for a in cxl.stored if (a.type, a.serials) == ("pmem", tuple(serials))), None)
    is_firmwares = any(region.maker == "firmware" for region in cxl.regions_on("pmem", serials))

    def stamp_for(uuid: str) -> Stamp | None:
        found = [stamp for stamp in (stamp_in_uuid(uuid), *(note.get(uuid) for note in notes)) if stamp]
        if stored and (uuid in stored.seen or is_firmwares):  # nobody rebuilds firmware's region by hand
            found.append(Stamp(stored.granularity, stored.share, stored.phase if uuid in stored.seen else None))
        whole = (stamp for stamp in found if stamp.phase is not None and stamp.granularity == found[0].granularity)
        return next(whole, found[0] if found else None)

    return {uuid: stamp_for(uuid) for uuid in uuids}


def scrambling(cxl: Cxl, region: CxlRegion, written: Mapping[str, Stamp | None]) -> str | None:
    """How a running or a placed region differs from the one that its data was written through."""
    now = stamp_of(cxl, region)
    for stamp in filter(None, written.values()):
        if not is_same_interleave(region.serials, now.granularity, stamp.granularity):
            return f"has granularity {now.granularity}, but its data was written with granularity {stamp.granularity}"
        if None not in (now.phase, stamp.phase) and now.phase != stamp.phase:
            return (
                "lies at another address than its data was written at, or in a window that orders the bytes otherwise"
            )
        if now.share < stamp.share:
            return f"takes {format_size(now.share)} from each device, but was written with {format_size(stamp.share)}"
    return None


def unknown(cxl: Cxl, region: CxlRegion, written: Mapping[str, Stamp | None]) -> list[str]:
    """The namespaces that this region may scramble, for all that anybody can tell."""
    has_phase = bool(phase_of(cxl, region))
    lacking = [uuid for uuid, stamp in written.items() if not stamp or (has_phase and stamp.phase is None)]
    return lacking if region.ways > 1 else []


def holdings(cxl: Cxl, devices: Sequence[CxlDevice]) -> Holdings:
    """A label area that hasn't been read counts as empty."""
    areas = [cxl.label_areas.get(device.serial, LabelArea()) for device in devices]
    cookie = cookie_of((device.start_of("pmem"), device.serial) for device in devices)
    in_place = [
        {label.uuid for label in area.labels if (label.cookie, label.ways, label.position) == (cookie, len(areas), at)}
        for at, area in enumerate(areas)
    ]
    on_every_device = set.intersection(*in_place) if in_place else set()
    labels = {label.uuid: label for area in reversed(areas) for label in area.labels}
    fitting = tuple(sorted((labels[uuid] for uuid in on_every_device), key=lambda label: label.start))
    return Holdings(fitting, tuple(label for uuid, label in sorted(labels.items()) if uuid not in on_every_device))


def shown_uuids(node: Node, region: CxlRegion) -> list[str]:
    shown = (namespace for other in node.regions if other.dev == region.dev for namespace in other.namespaces)
    return [namespace.label_uuid for namespace in shown if namespace.label_uuid]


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
