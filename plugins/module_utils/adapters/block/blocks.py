"""What a namespace's block device holds, and erasing it."""

from __future__ import annotations

import bisect
import errno
import fcntl
import mmap
import os
import re
from typing import Iterable, Mapping, Sequence

from ...base.commands import attempt
from ...base.errors import NodeError
from ...base.files import list_directory, read_attribute
from ...base.units import KIB, MIB, round_down
from ...model.node import Signature, Volume

BLOCK_DEVICES = "/sys/class/block"
SAMPLE = 64 * KIB
_EDGE = MIB  # both ends are sampled whole: that is where formats keep their headers
_SPREAD = 64
_REREAD_PARTITIONS = 0x125F  # BLKRRPART
_BLKID_FOUND_NOTHING, _BLKID_AMBIVALENT = 2, 8
# Offsets in the XFS superblock.
_XFS_BLOCK_SIZE, _XFS_IN_PROGRESS, _XFS_STRIPE_BLOCKS, _XFS_READ_ONLY_FEATURES = 4, 126, 184, 215
_XFS_REFLINK = 0x04
# Offsets from the start of an ext4 filesystem, and for each feature the offset and mask of its byte.
_EXT4_BLOCK_SIZE_SHIFT = 1048
_EXT4_FEATURES = {"inline_data": (1121, 0x80), "quota": (1125, 0x01), "project": (1125, 0x20)}
_LARGE_READ = 8 * MIB


def sample_offsets(size: int) -> list[int]:
    edges = [*range(0, _EDGE, SAMPLE), *range(size - _EDGE, size, SAMPLE)]
    spread = [round_down(size * step // _SPREAD, SAMPLE) for step in range(_SPREAD)]
    return sorted({offset for offset in edges + spread if 0 <= offset <= size - SAMPLE})


def read_volumes(device: str) -> tuple[Volume, ...]:
    """The whole device, then its partitions."""
    name = os.path.basename(device)
    partitions = [entry for entry in list_directory(f"{BLOCK_DEVICES}/{name}") if entry.startswith(f"{name}p")]
    return tuple(_read_volume(entry) for entry in (name, *partitions))


def _read_volume(name: str) -> Volume:
    sectors, first_sector = (int(read_attribute(f"{BLOCK_DEVICES}/{name}/{key}") or 0) for key in ("size", "start"))
    number = read_attribute(f"{BLOCK_DEVICES}/{name}/dev") or ""
    volume = Volume(f"/dev/{name}", sectors * 512, first_sector * 512, number, readable=False)
    if not volume.size:
        return volume
    try:
        signature = read_signature(volume.device)
        written = () if signature else _written_samples(volume)
    except (OSError, NodeError):
        return volume
    return volume._replace(readable=True, signature=signature, written_samples=written)


def read_signature(device: str) -> Signature | None:
    # blkid exits alike for "nothing there" and "can't read", so read first.
    (head,) = _read(device, [0])
    return parse_signature(read_tags(device), head)


def read_tags(device: str) -> Mapping[str, str]:
    """blkid's TYPE, USAGE, UUID, LABEL and so on, from the media."""
    probed = attempt(["blkid", "--probe", "--output", "export", device])
    if probed.status == _BLKID_AMBIVALENT:
        return {"TYPE": "several signatures"}
    if probed.status not in (0, _BLKID_FOUND_NOTHING):
        raise NodeError(f"blkid can't probe {device}: {probed.stderr.strip()}")
    pairs = (line.partition("=") for line in probed.stdout.splitlines())
    return {key: re.sub(r"\\(.)", r"\1", value) for key, _equals, value in pairs}


def parse_signature(fields: Mapping[str, str], head: bytes) -> Signature | None:
    if "TYPE" not in fields:
        return Signature(f"{fields['PTTYPE']} partition table", fields.get("PTUUID")) if "PTTYPE" in fields else None
    is_xfs, is_ext4 = fields["TYPE"] == "xfs", fields["TYPE"] == "ext4"
    return Signature(
        type=fields["TYPE"],
        uuid=fields.get("UUID"),
        is_filesystem=fields.get("USAGE") == "filesystem",
        unfinished=is_xfs and head[_XFS_IN_PROGRESS] == 1,
        reflink=is_xfs and bool(head[_XFS_READ_ONLY_FEATURES] & _XFS_REFLINK),
        stripe_unit=_word(head, _XFS_BLOCK_SIZE) * _word(head, _XFS_STRIPE_BLOCKS) if is_xfs else None,
        block_size=KIB << head[_EXT4_BLOCK_SIZE_SHIFT] if is_ext4 else None,
        features=frozenset(name for name, (at, mask) in _EXT4_FEATURES.items() if is_ext4 and head[at] & mask),
    )


def _word(head: bytes, offset: int) -> int:
    return int.from_bytes(head[offset : offset + 4], "big")


def _written_samples(volume: Volume) -> tuple[int, ...]:
    offsets, zeros = sample_offsets(volume.size), bytes(SAMPLE)
    return tuple(offset for offset, sample in zip(offsets, _read(volume.device, offsets)) if sample != zeros)


def _read(device: str, offsets: Iterable[int]) -> Iterable[bytes]:
    """Past the page cache, which knows nothing of stores through a DAX mapping."""
    descriptor = os.open(device, os.O_RDONLY | os.O_DIRECT)
    try:
        with mmap.mmap(-1, SAMPLE) as aligned:
            for offset in offsets:
                if os.preadv(descriptor, [aligned], offset) != SAMPLE:
                    raise OSError(errno.EIO, "short read")
                yield aligned[:]
    finally:
        os.close(descriptor)


def first_data(device: str, start: int, end: int, ignored: Sequence[tuple[int, int]] = ()) -> int | None:
    """The offset of the first byte from start to end that isn't zero, outside the sorted (start, end) ranges."""
    zeros = bytes(_LARGE_READ)
    descriptor = os.open(device, os.O_RDONLY | os.O_DIRECT)
    try:
        with mmap.mmap(-1, _LARGE_READ, flags=mmap.MAP_PRIVATE) as aligned:
            for offset in range(start, end, _LARGE_READ):
                with memoryview(aligned) as whole, whole[: end - offset] as chunk:
                    if os.preadv(descriptor, [chunk], offset) != len(chunk):
                        raise OSError(errno.EIO, "short read")
                    _blank_out(chunk, offset, ignored)
                    # startswith is a memcmp without a copy; == on a memoryview goes byte by byte.
                    if not zeros.startswith(chunk):
                        return offset + len(chunk) - len(bytes(chunk).lstrip(b"\0"))
    finally:
        os.close(descriptor)
    return None


def _blank_out(chunk: memoryview, offset: int, ranges: Sequence[tuple[int, int]]) -> None:
    first = max(0, bisect.bisect_left(ranges, (offset,)) - 1)
    last = bisect.bisect_left(ranges, (offset + len(chunk),))
    for start, end in ranges[first:last]:
        low, high = max(start - offset, 0), min(end - offset, len(chunk))
        if low < high:
            chunk[low:high] = bytes(high - low)


def flush_and_read(device: str) -> None:
    """Sends on what others have written into the page cache, and makes one read that reaches the driver."""
    descriptor = os.open(device, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
    list(_read(device, [0]))


def is_claimed(device: str) -> bool:
    """Whether the kernel holds the device exclusively, for a mount in any namespace, swap, md or device-mapper."""
    try:
        os.close(os.open(device, os.O_RDONLY | os.O_EXCL))
    except OSError as error:
        return error.errno == errno.EBUSY
    return False


def zero_ranges(device: str, ranges: Iterable[tuple[int, int]]) -> None:
    """Zero (offset, length) ranges, failing if anything has claimed the device."""
    descriptor = os.open(device, os.O_WRONLY | os.O_EXCL | os.O_DIRECT)
    try:
        with mmap.mmap(-1, 16 * MIB) as zeros:
            for offset, length in ranges:
                position, end = offset, offset + length
                while position < end:
                    with memoryview(zeros) as whole, whole[: end - position] as part:
                        position += os.pwrite(descriptor, part, position)
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def forget_partitions(device: str) -> None:
    descriptor = os.open(device, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)  # keeps udev from opening a partition meanwhile
        fcntl.ioctl(descriptor, _REREAD_PARTITIONS)
    finally:
        os.close(descriptor)
