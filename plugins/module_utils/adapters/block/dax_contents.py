"""What a devdax holds. It has no read call, so it is mapped: a media error in it would kill the process."""

from __future__ import annotations

import mmap
import os
from contextlib import contextmanager
from typing import Iterator

from ...base.units import MIB
from .blocks import SAMPLE, sample_offsets

_PIECE = 8 * MIB


def written_samples(device: str, size: int) -> tuple[int, ...]:
    zeros = bytes(SAMPLE)
    with _mapped(device, size) as contents:
        return tuple(offset for offset in sample_offsets(size) if contents[offset : offset + SAMPLE] != zeros)


def first_data(device: str, size: int, start: int, end: int) -> int | None:
    """The offset of the first byte from start to end that isn't zero."""
    zeros = bytes(_PIECE)
    with _mapped(device, size) as contents:
        for offset in range(start, end, _PIECE):
            piece = contents[offset : min(offset + _PIECE, end)]
            if not zeros.startswith(piece):
                return offset + len(piece) - len(piece.lstrip(b"\0"))
    return None


@contextmanager
def _mapped(device: str, size: int) -> Iterator[mmap.mmap]:
    """All of it, because a part would have to be a multiple of the device's alignment."""
    descriptor = os.open(device, os.O_RDONLY)
    try:
        with mmap.mmap(descriptor, size, prot=mmap.PROT_READ) as contents:
            yield contents
    finally:
        os.close(descriptor)
