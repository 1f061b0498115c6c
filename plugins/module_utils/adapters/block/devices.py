"""The bytes of an open block device or dax device: finding those that aren't zero, and writing zeros."""

from __future__ import annotations

import bisect
import errno
import mmap
import os
import threading
from abc import ABC, abstractmethod
from contextlib import contextmanager
from typing import Iterator, NamedTuple, Sequence

from ...base.units import KIB, MIB

LARGEST_TRANSFER = 8 * MIB
_BLOCK = 64 * KIB  # the least that a scan reports, and so the least that is written
_ZEROS = bytes(LARGEST_TRANSFER)


class Stretch(NamedTuple):
    """A part of a device that isn't zero."""

    start: int
    end: int
    first_data: int | None  # None if it can't be read


def pieces(start: int, end: int, size: int) -> Iterator[tuple[int, int]]:
    """Each one's start and end."""
    return ((offset, min(offset + size, end)) for offset in range(start, end, size))


class Device(ABC):
    """Several threads may use it at once. Offsets and lengths are multiples of the sector size."""

    size: int

    @abstractmethod
    def read(self, offset: int, length: int) -> memoryview:
        """At most LARGEST_TRANSFER. The bytes are a copy, which holds until this thread's next call."""

    @abstractmethod
    def zero(self, offset: int, length: int) -> None:
        """At most LARGEST_TRANSFER."""

    @abstractmethod
    def flush(self) -> None: ...

    def scan(self, start: int, end: int, ignored: Sequence[tuple[int, int]] = ()) -> Iterator[Stretch]:
        """None is longer than LARGEST_TRANSFER. The sorted (start, end) ranges in `ignored` count as zero."""
        for offset, stop in pieces(start, end, LARGEST_TRANSFER):
            try:
                chunk = self.read(offset, stop - offset)
            except OSError:
                yield Stretch(offset, stop, None)
                continue
            _blank_out(chunk, offset, ignored)
            if not _is_zero(chunk):
                yield from _stretches_in(chunk, offset)


def _is_zero(chunk: memoryview) -> bool:
    return _ZEROS.startswith(chunk)  # a memcmp without a copy; == on a memoryview goes byte by byte


def _blank_out(chunk: memoryview, offset: int, ranges: Sequence[tuple[int, int]]) -> None:
    first = max(0, bisect.bisect_left(ranges, (offset,)) - 1)
    last = bisect.bisect_left(ranges, (offset + len(chunk),))
    for start, end in ranges[first:last]:
        low, high = max(start - offset, 0), min(end - offset, len(chunk))
        if low < high:
            chunk[low:high] = bytes(high - low)


def _stretches_in(chunk: memoryview, offset: int) -> list[Stretch]:
    found: list[Stretch] = []
    for start, end in pieces(0, len(chunk), _BLOCK):
        if _is_zero(chunk[start:end]):
            continue
        if found and found[-1].end == offset + start:
            found[-1] = found[-1]._replace(end=offset + end)
        else:
            from_data_on = bytes(chunk[start:end]).lstrip(b"\0")
            found.append(Stretch(offset + start, offset + end, offset + end - len(from_data_on)))
    return found


class BlockDevice(Device):
    """Reads and writes go past the page cache, which knows nothing of stores through a DAX mapping."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self.size = os.lseek(descriptor, 0, os.SEEK_END)
        self._zeros, self._of_thread = _aligned_buffer(), threading.local()

    def read(self, offset: int, length: int) -> memoryview:
        buffer = self._buffer(length)
        _require_whole(os.preadv(self._descriptor, [buffer], offset), length)
        return buffer

    def write(self, offset: int, data: bytes) -> None:
        buffer = self._buffer(len(data))
        buffer[:] = data
        _require_whole(os.pwrite(self._descriptor, buffer, offset), len(data))

    def zero(self, offset: int, length: int) -> None:
        _require_whole(os.pwrite(self._descriptor, self._zeros[:length], offset), length)

    def flush(self) -> None:
        os.fsync(self._descriptor)

    def _buffer(self, length: int) -> memoryview:
        if not hasattr(self._of_thread, "buffer"):
            self._of_thread.buffer = _aligned_buffer()
        whole: memoryview = self._of_thread.buffer
        return whole[:length]


def _aligned_buffer() -> memoryview:
    return memoryview(mmap.mmap(-1, LARGEST_TRANSFER, flags=mmap.MAP_PRIVATE))


def _require_whole(transferred: int, length: int) -> None:
    if transferred != length:
        raise OSError(errno.EIO, "short transfer")


class DaxDevice(Device):
    """It has no read or write call, so it is mapped. A media error in it kills the process."""

    def __init__(self, contents: mmap.mmap) -> None:
        self._contents, self.size = contents, len(contents)

    def read(self, offset: int, length: int) -> memoryview:
        with memoryview(self._contents) as whole:
            return memoryview(bytearray(whole[offset : offset + length]))

    def write(self, offset: int, data: bytes) -> None:
        self._contents[offset : offset + len(data)] = data

    def zero(self, offset: int, length: int) -> None:
        self._contents[offset : offset + length] = memoryview(_ZEROS)[:length]

    def flush(self) -> None:
        """Nothing flushes the CPU's caches for a mapping. So persistent memory is zeroed as a block device."""


@contextmanager
def open_block(path: str, writable: bool = False) -> Iterator[BlockDevice]:
    """For writing, it fails if anything has claimed the device, and nothing can claim it meanwhile."""
    descriptor = os.open(path, os.O_DIRECT | (os.O_RDWR | os.O_EXCL if writable else os.O_RDONLY))
    try:
        yield BlockDevice(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def open_dax(path: str, size: int, writable: bool = False) -> Iterator[DaxDevice]:
    """All of it is mapped, because a part would have to be a multiple of the device's alignment."""
    descriptor = os.open(path, os.O_RDWR if writable else os.O_RDONLY)
    try:
        with mmap.mmap(descriptor, size, access=mmap.ACCESS_WRITE if writable else mmap.ACCESS_READ) as contents:
            yield DaxDevice(contents)
    finally:
        os.close(descriptor)
