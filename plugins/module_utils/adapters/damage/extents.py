"""Asks a mounted XFS or ext4 filesystem where things lie on its device. No file's data is read."""

from __future__ import annotations

import fcntl
import os
import struct
from typing import Iterator, NamedTuple

from ...base.units import MIB, round_down, round_up
from ...model.damage import Span

_ALL_32, _ALL_64 = (1 << 32) - 1, (1 << 64) - 1
_BATCH = 128

_FS_IOC_FIEMAP = 0xC020660B
_FIEMAP_HEAD, _FIEMAP_EXTENT = struct.Struct("=QQIII4x"), struct.Struct("=QQQ16xI12x")
_LAST, _UNWRITTEN, _SHARED = 0x1, 0x800, 0x2000
_HAS_NO_PLACE = 0x2 | 0x200  # not yet allocated, or kept in the inode

_FS_IOC_GETFSMAP = 0xC0C0583B
_FSMAP_HEAD, _FSMAP_RECORD = struct.Struct("=IIII48x"), struct.Struct("=IIQQQQ24x")
_OF_ATTRIBUTES, _OF_EXTENT_MAP, _SPECIAL_OWNER, _LAST_RECORD = 0x2, 0x4, 0x10, 0x20
_EXT4_GROUP = 128 * MIB
FREE, INODES = "free", "inodes"
_XFS, _EXT4 = ord("X") << 32, ord("f") << 32
_OWNERS = {
    1: FREE,
    3: "the filesystem's own",
    _XFS | 1: "a superblock or a group's header",
    _XFS | 2: "the log",
    _XFS | 3: "the index of free space",
    _XFS | 4: "the index of inodes",
    _XFS | 5: INODES,
    _XFS | 6: "the index of shared blocks",
    _EXT4 | 1: "group descriptors",
    _EXT4 | 2: "reserved group descriptors",
    _EXT4 | 3: "a block bitmap",
    _EXT4 | 4: "an inode bitmap",
}

_XFS_IOC_GETBMAP, _XFS_BMAP = 0xC0205826, struct.Struct("=qqqii")
_XFS_IOC_FSGEOMETRY_V1, _XFS_GEOMETRY = 0x80705864, struct.Struct("=I4xIIIII4xQQ8xQ48x")
_XFS_SECTOR = 512
_XFS_HEADER_SECTORS, _XFS_INODES_READ_TOGETHER = 4, 32


class Extent(NamedTuple):
    span: Span  # on the device
    file_offset: int
    unwritten: bool = False
    shared: bool = False


def of_file(descriptor: int) -> Iterator[Extent]:
    """Also for a directory of ext4."""
    position = 0
    while True:
        request = bytearray(_FIEMAP_HEAD.pack(position, _ALL_64 - position, 0, 0, _BATCH))
        request += bytes(_BATCH * _FIEMAP_EXTENT.size)
        fcntl.ioctl(descriptor, _FS_IOC_FIEMAP, request)
        count = _FIEMAP_HEAD.unpack_from(request)[3]
        for index in range(count):
            at = _FIEMAP_HEAD.size + index * _FIEMAP_EXTENT.size
            offset, start, length, flags = _FIEMAP_EXTENT.unpack_from(request, at)
            if not flags & _HAS_NO_PLACE:
                yield Extent(Span(start, start + length), offset, bool(flags & _UNWRITTEN), bool(flags & _SHARED))
            if flags & _LAST:
                return
            position = offset + length
        if not count:
            return


def of_xfs_directory(descriptor: int) -> Iterator[Extent]:
    # The kernel moves the request's start on by itself.
    request = bytearray(_XFS_BMAP.pack(0, 0, 1 << 40, _BATCH + 1, 0)) + bytes(_BATCH * _XFS_BMAP.size)
    while True:
        fcntl.ioctl(descriptor, _XFS_IOC_GETBMAP, request)
        count = _XFS_BMAP.unpack_from(request)[4]
        for index in range(1, count + 1):
            offset, start, length = (
                n * _XFS_SECTOR for n in _XFS_BMAP.unpack_from(request, index * _XFS_BMAP.size)[:3]
            )
            if start >= 0:  # else a hole
                yield Extent(Span(start, start + length), offset)
        if count < _BATCH:
            return


def owners(descriptor: int, span: Span) -> Iterator[tuple[Span, str]]:
    """What the filesystem itself knows to be free, or to be metadata, around a span. The rest is left out."""
    device = os.fstat(descriptor).st_dev
    low = _FSMAP_RECORD.pack(device, 0, span.start, 0, 0, 0)
    # Older kernels list ext4's metadata only if free space follows it within the range that was asked for.
    high = _FSMAP_RECORD.pack(device, _ALL_32, round_up(span.end, _EXT4_GROUP) - 1, _ALL_64, _ALL_64, 0)
    while True:
        request = bytearray(_FSMAP_HEAD.pack(0, 0, _BATCH, 0) + low + high) + bytes(_BATCH * _FSMAP_RECORD.size)
        fcntl.ioctl(descriptor, _FS_IOC_GETFSMAP, request)
        count = _FSMAP_HEAD.unpack_from(request)[3]
        for index in range(count):
            at = _FSMAP_HEAD.size + (2 + index) * _FSMAP_RECORD.size
            low = bytes(request[at : at + _FSMAP_RECORD.size])
            on_device, flags, start, owner, _file_offset, length = _FSMAP_RECORD.unpack(low)
            name = _name_of(owner, flags)
            if name and on_device == device:
                yield Span(start, start + length), name
            if flags & _LAST_RECORD or start >= span.end:
                return
        if not count:
            return


def _name_of(owner: int, flags: int) -> str | None:
    if flags & _SPECIAL_OWNER:
        return _OWNERS.get(owner)
    if flags & _OF_ATTRIBUTES:
        return f"the extended attributes of inode {owner}"
    return f"the block map of inode {owner}" if flags & _OF_EXTENT_MAP else None


class XfsGeometry(NamedTuple):
    block_size: int
    group_blocks: int
    groups: int
    log_blocks: int
    sector_size: int
    inode_size: int
    data_blocks: int
    realtime_blocks: int
    log_start: int  # 0 if the log is on another device

    def fixed_metadata(self) -> Iterator[tuple[Span, str]]:
        """Without its reverse map, XFS can't tell these from files."""
        for group in range(self.groups):
            start = group * self.group_blocks * self.block_size
            yield Span(start, start + _XFS_HEADER_SECTORS * self.sector_size), _OWNERS[_XFS | 1]
        if self.log_start:
            start = self._offset_of(self.log_start)
            yield Span(start, start + self.log_blocks * self.block_size), _OWNERS[_XFS | 2]

    def inodes_around(self, inode: int) -> Span:
        """What the kernel reads to open one inode. An inode's number says where it lies."""
        first = round_down(inode, _XFS_INODES_READ_TOGETHER)
        block, index = divmod(first, self.block_size // self.inode_size)
        start = self._offset_of(block) + index * self.inode_size
        return Span(start, start + _XFS_INODES_READ_TOGETHER * self.inode_size)

    def _offset_of(self, block_number: int) -> int:
        group, block = divmod(block_number, 1 << (self.group_blocks - 1).bit_length())
        return (group * self.group_blocks + block) * self.block_size


def xfs_geometry(descriptor: int) -> XfsGeometry:
    return XfsGeometry(
        *_XFS_GEOMETRY.unpack(fcntl.ioctl(descriptor, _XFS_IOC_FSGEOMETRY_V1, bytes(_XFS_GEOMETRY.size)))
    )
