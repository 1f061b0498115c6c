"""The ranges that a quick wipe covers: every signature, and all that a later search for data samples."""

from __future__ import annotations

from ..adapters.block.blocks import SAMPLE, sample_offsets
from ..base.units import HUGE_PAGE, KIB
from ..matching import sizes
from ..model.node import Namespace, Volume

_BTT_HEADER = 8 * KIB  # the most that lies before a sector namespace's first block
_DEFAULT_SHAPE = sizes.Shape("fsdax", "dev", HUGE_PAGE)


def volume_ranges(volume: Volume) -> list[tuple[int, int]]:
    """The ranges that a later search for data will sample. They include every signature."""
    return [(volume.start + offset, SAMPLE) for offset in sample_offsets(volume.size)]


def raw_ranges(namespace: Namespace) -> list[tuple[int, int]]:
    """As offsets into the raw namespace. The info block comes first, so that nothing half erased is ever mounted."""
    default_usable = sizes.usable(namespace.size, _DEFAULT_SHAPE)
    views = [(0, namespace.size), (namespace.size - default_usable, default_usable)]
    if namespace.enabled:
        start = namespace.data_offset
        views += [(start, namespace.usable), *((start + volume.start, volume.size) for volume in namespace.volumes)]
    offsets = {start + offset for start, size in views for offset in sample_offsets(size)}
    return [(offset, min(SAMPLE + _BTT_HEADER, namespace.size - offset)) for offset in sorted(offsets)]
