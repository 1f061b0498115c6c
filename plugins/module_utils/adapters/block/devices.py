"""The bytes of an open block device or dax device: finding those that aren't zero, and writing zeros."""

from __future__ import annotations

import bisect
import ctypes
import errno
import mmap
import os
import re
import signal
import stat
import threading
from abc import ABC, abstractmethod
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Callable, Iterator, NamedTuple, Sequence, TypeVar

from ...base.child import NoAnswer, in_child
from ...base.files import list_directory, read_attribute
from ...base.units import GIB, HUGE_PAGE, KIB, MIB, round_down, round_up
from ...model.paths import NUMA_NODES

DEVICE_NUMBERS = "/sys/dev"
LARGEST_TRANSFER = MIB  # so that what is read is still in the CPU's own cache when it is compared
_BLOCK = 64 * KIB  # the least that a scan reports, and so the least that is written
_ZEROS = bytes(LARGEST_TRANSFER)
_CHILD_SECONDS = 1800
R = TypeVar("R")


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
    cpus: frozenset[int] = frozenset()  # those of its own NUMA node, if that is known

    @abstractmethod
    def read(self, offset: int, length: int) -> memoryview:
        """At most LARGEST_TRANSFER. The bytes hold until this thread's next call."""

    @abstractmethod
    def zero(self, offset: int, length: int) -> None:
        """At most LARGEST_TRANSFER."""

    @abstractmethod
    def flush(self) -> None: ...

    def guarded(self, work: Callable[[], R]) -> R:
        """Reads and writes belong in such work. Then a media error is an OSError, and kills nobody."""
        return work()

    def scan(self, start: int, end: int, ignored: Sequence[tuple[int, int]] = ()) -> Iterator[Stretch]:
        """None is longer than LARGEST_TRANSFER. The sorted (start, end) ranges in `ignored` count as zero."""
        for offset, stop in pieces(start, end, LARGEST_TRANSFER):
            try:
                chunk = self.read(offset, stop - offset)
            except OSError:
                yield Stretch(offset, stop, None)
                continue
            if not _is_zero(chunk):
                yield from _stretches_in(_without(ignored, chunk, offset), offset)


def _is_zero(chunk: memoryview) -> bool:
    return _ZEROS.startswith(chunk)  # a memcmp without a copy; == on a memoryview goes byte by byte


def _without(ranges: Sequence[tuple[int, int]], chunk: memoryview, offset: int) -> memoryview:
    first = max(0, bisect.bisect_left(ranges, (offset,)) - 1)
    near = ranges[first : bisect.bisect_left(ranges, (offset + len(chunk),))]
    chunk = memoryview(bytearray(chunk)) if near else chunk
    for start, end in near:
        low, high = max(start - offset, 0), min(end - offset, len(chunk))
        if low < high:
            chunk[low:high] = bytes(high - low)
    return chunk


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
        self.cpus = _cpus_near(descriptor)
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
    """A huge page if there is one, since the kernel pins every page of a buffer for each transfer."""
    memory = mmap.mmap(-1, 2 * HUGE_PAGE, flags=mmap.MAP_PRIVATE)
    with suppress(OSError):
        memory.madvise(mmap.MADV_HUGEPAGE)
    start = -ctypes.addressof(ctypes.c_char.from_buffer(memory)) % HUGE_PAGE
    return memoryview(memory)[start : start + LARGEST_TRANSFER]


def _cpus_near(descriptor: int) -> frozenset[int]:
    status = os.fstat(descriptor)
    number = f"{os.major(status.st_rdev)}:{os.minor(status.st_rdev)}"
    device = (
        f"{DEVICE_NUMBERS}/char/{number}" if stat.S_ISCHR(status.st_mode) else f"{DEVICE_NUMBERS}/block/{number}/device"
    )
    names = list_directory(f"{NUMA_NODES}/node{read_attribute(f'{device}/numa_node')}")
    return frozenset(int(name[3:]) for name in names if re.fullmatch(r"cpu\d+", name))


def _require_whole(transferred: int, length: int) -> None:
    if transferred != length:
        raise OSError(errno.EIO, "short transfer")


class DaxDevice(Device):
    """It has no read or write call, so it is mapped.

    A media error kills every process that maps the page. So only a child maps it, and only the GiB that it works on.
    """

    def __init__(self, descriptor: int, size: int, access: int) -> None:
        self._descriptor, self.size, self._access = descriptor, size, access
        self.cpus = _cpus_near(descriptor)
        self._window = lru_cache(maxsize=1)(self._map)

    def guarded(self, work: Callable[[], R]) -> R:
        try:
            return in_child(work, _CHILD_SECONDS)
        except NoAnswer as error:
            if error.killed_by != signal.SIGBUS:
                raise
        raise OSError(errno.EIO, "a media error")

    def read(self, offset: int, length: int) -> memoryview:
        start = round_down(offset, GIB)  # a mapping has to follow the device's alignment, and this is the largest
        return self._window(start, min(round_up(offset + length, GIB), self.size))[offset - start :][:length]

    def write(self, offset: int, data: bytes) -> None:
        self.read(offset, len(data))[:] = data

    def zero(self, offset: int, length: int) -> None:
        """The C library's memset fills whole cache lines without reading them."""
        ctypes.memset(ctypes.byref(ctypes.c_char.from_buffer(self.read(offset, length))), 0, length)

    def _map(self, start: int, end: int) -> memoryview:
        return memoryview(mmap.mmap(self._descriptor, end - start, access=self._access, offset=start))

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
    descriptor = os.open(path, os.O_RDWR if writable else os.O_RDONLY)
    try:
        yield DaxDevice(descriptor, size, mmap.ACCESS_WRITE if writable else mmap.ACCESS_READ)
    finally:
        os.close(descriptor)
