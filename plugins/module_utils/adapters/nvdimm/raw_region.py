"""A whole region as one block device, free space and metadata included."""

from __future__ import annotations

import errno
import mmap
import os
import threading
from contextlib import contextmanager
from typing import Iterator

from ...base.commands import run
from ...base.errors import NodeError
from ...base.files import read_attribute
from ...base.units import MIB, SMALL_PAGE
from ...model.node import Region
from . import ndctl, sysfs

LARGEST_TRANSFER = 8 * MIB
_NAME = "daxready-erasure"
_ONE_AT_A_TIME = threading.Lock()  # regions may share modules, and so their labels


class RawDevice:
    """Reads and writes go past the page cache. Each raises OSError, and takes at most LARGEST_TRANSFER."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self.size = os.lseek(descriptor, 0, os.SEEK_END)
        self._buffer = memoryview(mmap.mmap(-1, LARGEST_TRANSFER, flags=mmap.MAP_PRIVATE))
        self._zeros = memoryview(mmap.mmap(-1, LARGEST_TRANSFER, flags=mmap.MAP_PRIVATE))

    def read(self, offset: int, length: int) -> memoryview:
        """The bytes hold until the next call."""
        _require_whole(os.preadv(self._descriptor, [self._buffer[:length]], offset), length)
        return self._buffer[:length]

    def write(self, offset: int, data: bytes) -> None:
        self._buffer[: len(data)] = data
        _require_whole(os.pwrite(self._descriptor, self._buffer[: len(data)], offset), len(data))

    def zero(self, offset: int, length: int) -> None:
        _require_whole(os.pwrite(self._descriptor, self._zeros[:length], offset), length)

    def flush(self) -> None:
        os.fsync(self._descriptor)


def _require_whole(transferred: int, length: int) -> None:
    if transferred != length:
        raise OSError(errno.EIO, "short transfer")


def disable(dev: str) -> None:
    run(["ndctl", "disable-region", dev], ndctl.CREATE_SECONDS)


@contextmanager
def opened(region: Region) -> Iterator[RawDevice]:
    """Exclusively, so that nothing can mount it meanwhile. Its modules' labels must have been zeroed."""
    with _ONE_AT_A_TIME:
        device = sysfs.raw_device(_raw_namespace(region))
    descriptor = os.open(device, os.O_RDWR | os.O_EXCL | os.O_DIRECT)
    try:
        yield RawDevice(descriptor)
    finally:
        os.close(descriptor)


def _raw_namespace(region: Region) -> str:
    ndctl.enable_region(region.dev)
    # A module that has had labels since the boot stays in that mode, and shows no namespace by itself.
    if not sysfs.sized_namespaces(region.dev):
        _create_whole(region)
    namespaces = sysfs.sized_namespaces(region.dev)
    if len(namespaces) != 1:
        raise NodeError(f"{region.dev} can't be made into one namespace: its old labels are still there.")
    (dev,) = namespaces
    if not os.path.isdir(f"{sysfs.DEVICES}/{dev}/block"):  # an old info block has given it another mode
        ndctl.disable_namespace(dev)
        sysfs.force_raw(dev, True)
        ndctl.enable_namespace(dev)
    return dev


def _create_whole(region: Region) -> None:
    path = f"{sysfs.DEVICES}/{region.dev}/align"
    usual = read_attribute(path)
    if not usual or not region.size % int(usual, 0):
        _create(region)
        return
    # The usual alignment would leave the region's end out.
    _write(path, str(SMALL_PAGE * region.ways))
    try:
        _create(region)
    finally:
        _write(path, usual)


def _create(region: Region) -> None:
    ndctl.create_namespace(region, _NAME, ndctl.new_uuid(), region.size, "raw", None, None)


def _write(path: str, value: str) -> None:
    with open(path, "w", encoding="ascii") as attribute:
        attribute.write(value)
