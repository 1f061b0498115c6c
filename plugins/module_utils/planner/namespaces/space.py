"""Fits new namespaces into a region's free space, as the kernel will: each in the first gap that holds it."""

from __future__ import annotations

from typing import NamedTuple, Sequence

from ...base.units import format_size, round_down, round_up
from ...matching import sizes
from ...matching.binding import Binding
from ...model.node import Namespace, Region


class Request(NamedTuple):
    wanted: Binding
    shape: sizes.Shape
    size: int | None  # None: a share of what is left
    smallest: int


class Placement(NamedTuple):
    request: Request
    size: int


def request_for(wanted: Binding) -> Request:
    entry, region = wanted.entry, wanted.region
    shape = sizes.shape_for(entry)
    filesystem = None if shape.mode == "devdax" else entry.filesystem or "xfs"
    size = entry.size and round_down(entry.size.of(region.size), sizes.granule(region, shape.align))
    return Request(wanted, shape, size, sizes.smallest(region, shape, filesystem))


def free_gaps(region: Region, staying: Sequence[Namespace]) -> list[int]:
    if any(namespace.start is None for namespace in staying):
        return [max(0, region.size - sum(namespace.size for namespace in staying))]
    gaps, position = [], 0
    for start, size in [*sorted((n.start or 0, n.size) for n in staying), (region.size, 0)]:
        gaps.append(max(0, round_down(start, region.align) - round_up(position, region.align)))
        position = start + size
    return gaps


def place(region: Region, requests: Sequence[Request], staying: Sequence[Namespace]) -> list[Placement] | None:
    """None if they don't fit. If a run stops after creating some of them, the next run places the rest the same way."""
    gaps = free_gaps(region, staying)
    # Large alignments go first, while the gaps' starts are still aligned.
    ordered = sorted(requests, key=lambda r: (r.size is None, -(r.shape.align or 0), -(r.size or 0), r.wanted.name))
    placements = []
    for position, request in enumerate(ordered):
        share = min(max(gaps), sum(gaps) // (len(ordered) - position))
        size = request.size or round_down(share, sizes.granule(region, request.shape.align))
        gap = next((at for at, length in enumerate(gaps) if length >= size), None)
        if gap is None or size < request.smallest:
            return None
        gaps[gap] -= size
        placements.append(Placement(request, size))
    return placements


def describe_shortage(region: Region, requests: Sequence[Request], staying: Sequence[Namespace]) -> str:
    gaps = free_gaps(region, staying)
    needs = ", ".join(
        f"{r.wanted.name} ({format_size(r.size) if r.size else f'at least {format_size(r.smallest)}'})"
        for r in requests
    )
    in_pieces = f", at most {format_size(max(gaps))} in one piece" if max(gaps) < sum(gaps) else ""
    free = f"{format_size(sum(gaps))} free of {format_size(region.size)}"
    return f"{region.dev} has {free}{in_pieces}. That is too little for {needs}."


def unaccounted(region: Region) -> int:
    """Capacity that is neither free nor in a visible namespace, beyond what alignment can explain."""
    misaligned = sum(bool(n.size % region.align or (n.start or 0) % region.align) for n in region.namespaces)
    misaligned += bool(region.size % region.align or (region.address or 0) % region.align)
    hidden = region.size - region.available - sum(namespace.size for namespace in region.namespaces)
    return hidden if hidden > 2 * region.align * misaligned else 0
