"""Media errors, and what lies in them.

Offsets count from the first byte of the namespace's device. Its own metadata lies before that, at negative offsets.
"""

from __future__ import annotations

from bisect import bisect_left
from typing import Iterable, Literal, Mapping, NamedTuple, Sequence, get_args

from ..base.units import KIB, format_size, round_down, round_up
from .identity import lasting_id
from .node import BadRange, FstabLine, Namespace, Node, Region, Volume

Kind = Literal["file", "metadata", "unknown", "unwritten", "free", "namespace-metadata"]  # worst first
KINDS: tuple[Kind, ...] = get_args(Kind)
LOSING_KINDS: tuple[Kind, ...] = ("file", "metadata", "unknown")
REPAIR_COMMANDS = {"xfs": "xfs_repair", **dict.fromkeys(("ext2", "ext3", "ext4"), "e2fsck -f")}

_INFO_BLOCK_START, _INFO_BLOCK_END = 4 * KIB, 8 * KIB
_SECTOR = 512


class Span(NamedTuple):
    start: int
    end: int  # the first byte after it

    @property
    def length(self) -> int:
        return self.end - self.start

    def moved(self, distance: int) -> Span:
        return Span(self.start + distance, self.end + distance)


def merged(spans: Iterable[Span]) -> list[Span]:
    result: list[Span] = []
    for span in sorted(spans):
        if result and span.start <= result[-1].end:
            result[-1] = Span(result[-1].start, max(result[-1].end, span.end))
        else:
            result.append(span)
    return result


def inside(spans: Iterable[Span], limits: Sequence[Span]) -> list[Span]:
    """The parts of the spans that lie within the limits."""
    cut = (Span(max(span.start, limit.start), min(span.end, limit.end)) for span in spans for limit in limits)
    return [span for span in cut if span.length > 0]


def outside(spans: Iterable[Span], holes: Iterable[Span]) -> list[Span]:
    """What is left of the spans without the holes."""
    left, holes = [], merged(holes)
    for span in spans:
        touching = holes[around(holes, span)]
        starts, ends = [span.start, *(hole.end for hole in touching)], [*(hole.start for hole in touching), span.end]
        left += [Span(start, end) for start, end in zip(starts, ends) if start < end]
    return sorted(left)


def around(spans: Sequence[Span], limit: Span) -> slice:
    """Where those are that reach into the limit. The spans are sorted, and don't overlap."""
    first = bisect_left(spans, (limit.start,))
    if first and spans[first - 1].end > limit.start:
        first -= 1
    return slice(first, max(first, bisect_left(spans, (limit.end,))))


class Hit(NamedTuple):
    """One thing that lies in a bad range."""

    span: Span
    kind: Kind
    note: str = ""  # which metadata it is, or why it is unknown
    path: str | None = None
    file_offset: int | None = None  # of the span's first byte

    def cut_to(self, span: Span) -> Hit:
        skipped = span.start - self.span.start
        return self._replace(span=span, file_offset=None if self.file_offset is None else self.file_offset + skipped)

    def __str__(self) -> str:
        if self.kind == "file" and self.file_offset is not None:
            return f"the file {self.path}, bytes {self.file_offset} to {self.file_offset + self.span.length - 1}"
        words = {
            "metadata": f"filesystem metadata ({self.note}{f' {self.path}' if self.path else ''})",
            "unwritten": f"space that is reserved for {self.path} and holds no data",
            "free": "free space",
            "namespace-metadata": f"the namespace's metadata ({self.note})",
        }
        return words.get(self.kind, f"unknown contents ({self.note})")


class Damage(NamedTuple):
    """The media errors of one namespace. Every bad byte is in a hit; one that files share is in several."""

    identity: str  # identity.lasting_id
    name: str
    device: str | None
    hits: tuple[Hit, ...]

    @property
    def spans(self) -> list[Span]:
        return merged(hit.span for hit in self.hits)

    def cut_to(self, spans: Sequence[Span]) -> Damage:
        return self._replace(hits=tuple(hit.cut_to(part) for hit in self.hits for part in inside([hit.span], spans)))

    def with_earlier(self, earlier: Damage) -> Damage:
        """What can't be seen now, as on an inactive LVM volume, still lies where an earlier search found it."""
        unknown = [hit for hit in self.hits if hit.kind == "unknown"]
        seen_then = earlier.cut_to([hit.span for hit in unknown]).hits
        named = [hit for hit in seen_then if hit.kind in ("file", "metadata")]
        rest = [hit.cut_to(part) for hit in unknown for part in outside([hit.span], [each.span for each in named])]
        known = [hit for hit in self.hits if hit.kind != "unknown"]
        return self._replace(hits=tuple(sorted([*known, *named, *rest], key=lambda hit: hit.span)))

    def describe(self, hit: Hit) -> str:
        place = f"at byte {hit.span.start} of" if hit.span.start >= 0 else "before the first byte of"
        return f"{format_size(hit.span.length)} {place} {self.name}: {hit}"


class LostData(NamedTuple):
    """Data that was given up when its errors were cleared."""

    id: str
    time: str
    damage: Damage


class Remount(NamedTuple):
    """A mount that was taken away for a clearing."""

    start: int  # Volume.start
    path: str
    filesystem: str
    options: str


class TakenDown(NamedTuple):
    """How a namespace was before its clearing began. It counts for one boot, since a reboot restores it as well."""

    boot_id: str
    identity: str  # identity.lasting_id
    region: str | None  # Region.key, if it has no label; empty if release 1.1.0 did not note it
    mode: str
    mounts: tuple[Remount, ...]


class Unchecked(NamedTuple):
    """A volume whose filesystems may have lost metadata. Nothing mounts them until their check has passed."""

    identity: str
    start: int  # Volume.start
    kind: str  # Signature.type, from before the clearing; empty if that could not be read
    held: Mapping[str, str] = {}  # by mount point, the device that the boot doesn't mount there
    mounts: tuple[Remount, ...] = ()

    def kind_on(self, volume: Volume) -> str:
        return volume.signature.type if volume.signature else self.kind


class Notes(NamedTuple):
    """What repair.yml keeps on a node."""

    found: tuple[Damage, ...] = ()  # by the last search
    losses: tuple[LostData, ...] = ()
    taken_down: tuple[TakenDown, ...] = ()
    unchecked: tuple[Unchecked, ...] = ()


class BootMount(NamedTuple):
    line: FstabLine  # of fstab, or with the number 0 of a mount unit
    source: str  # as a path in /dev


def namespace_with(identity: str, node: Node) -> Namespace | None:
    return next((n for region in node.regions for n in region.namespaces if lasting_id(region, n) == identity), None)


def volume_at(start: int, namespace: Namespace) -> Volume | None:
    """If a partition is gone, a filesystem on the whole device has replaced it."""
    there = [volume for volume in reversed(namespace.volumes) if volume.start == start]
    whole = [volume for volume in namespace.volumes[:1] if volume.signature and volume.signature.is_filesystem]
    return next(iter(there + whole), None)


def as_spans(ranges: Iterable[BadRange]) -> list[Span]:
    return merged(Span(bad.offset, bad.offset + bad.length) for bad in ranges)


def listed_by_region(region: Region, namespace: Namespace) -> list[Span]:
    if namespace.start is None:
        return []
    within = inside(as_spans(region.bad_ranges), [Span(namespace.start, namespace.start + namespace.size)])
    return _in_whole_sectors((span.moved(-namespace.start - namespace.data_offset) for span in within), namespace)


def bad_spans(region: Region, namespace: Namespace) -> list[Span]:
    return _in_whole_sectors([*as_spans(namespace.bad_ranges), *listed_by_region(region, namespace)], namespace)


def _in_whole_sectors(spans: Iterable[Span], namespace: Namespace) -> list[Span]:
    """A device with 4 KiB sectors can neither read nor write the good part of one."""
    sector = namespace.sector_size if namespace.sector_size and namespace.mode != "sector" else _SECTOR
    return merged(Span(round_down(span.start, sector), round_up(span.end, sector)) for span in spans)


def unallocated_spans(region: Region) -> list[Span]:
    """The bad ranges that are in no namespace, from the region's first byte."""
    taken = [Span(0, region.size) if n.start is None else Span(n.start, n.start + n.size) for n in region.namespaces]
    return outside(as_spans(region.bad_ranges), taken)


def info_block(namespace: Namespace) -> list[Span]:
    """Where an fsdax or devdax namespace keeps its mode and UUID."""
    is_known = namespace.mode in ("fsdax", "devdax") and namespace.data_offset
    return [Span(_INFO_BLOCK_START, _INFO_BLOCK_END).moved(-namespace.data_offset)] if is_known else []
