"""The passes over one region's bytes: the test pattern, the zeros, and reading back."""

from __future__ import annotations

from contextlib import suppress
from typing import Callable, Iterator

from ..adapters.block.blocks import SAMPLE, sample_offsets
from ..adapters.nvdimm.raw_region import LARGEST_TRANSFER, RawDevice
from ..base.units import SMALL_PAGE

PATTERN_BYTES = 32  # less than any interleave takes from one module, so each module gets whole copies
_ZEROS = bytes(LARGEST_TRANSFER)
_MOST_SEARCHES = 256  # for the bad pages within a piece; a dead region would otherwise take days


def plant(device: RawDevice, pattern: bytes) -> bool:
    """Whether the pattern can be read back from all over the device."""
    sample, offsets = pattern * (SAMPLE // len(pattern)), sample_offsets(device.size)
    for offset in offsets:
        device.write(offset, sample)
    device.flush()
    return bool(offsets) and all(bytes(device.read(offset, SAMPLE)) == sample for offset in offsets)


def holds_pattern(device: RawDevice, pattern: bytes) -> bool:
    return any(pattern in bytes(device.read(offset, SAMPLE)) for offset in sample_offsets(device.size))


def write_zeros(device: RawDevice, start: int, advance: Callable[[int], None]) -> None:
    """A piece that can't be written is left to read_back. `advance` is told how far it has got."""
    for offset, length in _pieces(start, device.size, LARGEST_TRANSFER):
        with suppress(OSError):
            device.zero(offset, length)
        advance(offset + length)
    device.flush()


def is_all_zero(device: RawDevice, advance: Callable[[int], None]) -> bool:
    for offset, length in _pieces(0, device.size, LARGEST_TRANSFER):
        if not _reads_as_zero(device, offset, length):
            return False
        advance(offset + length)
    return True


def read_back(device: RawDevice, advance: Callable[[int], None]) -> list[tuple[int, int]]:
    """Reads every byte. Returns the (offset, length) ranges that aren't zero even after another write."""
    left: list[tuple[int, int]] = []
    searches = 0
    for offset, length in _pieces(0, device.size, LARGEST_TRANSFER):
        if not _reads_as_zero(device, offset, length) and not _zero_again(device, offset, length):
            searches += 1
            if searches > _MOST_SEARCHES:
                _add(left, offset, length)
            else:
                for page in _pieces(offset, offset + length, SMALL_PAGE):
                    if not _zero_again(device, *page):
                        _add(left, *page)
        advance(offset + length)
    device.flush()
    return left


def _pieces(start: int, end: int, size: int) -> Iterator[tuple[int, int]]:
    return ((offset, min(size, end - offset)) for offset in range(start, end, size))


def _reads_as_zero(device: RawDevice, offset: int, length: int) -> bool:
    try:
        return _ZEROS.startswith(device.read(offset, length))  # a memcmp; == on a memoryview goes byte by byte
    except OSError:
        return False


def _zero_again(device: RawDevice, offset: int, length: int) -> bool:
    with suppress(OSError):
        device.zero(offset, length)
    return _reads_as_zero(device, offset, length)


def _add(ranges: list[tuple[int, int]], offset: int, length: int) -> None:
    if ranges and sum(ranges[-1]) == offset:
        start, earlier = ranges.pop()
        ranges.append((start, earlier + length))
    else:
        ranges.append((offset, length))
