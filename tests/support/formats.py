"""What ndctl and mkfs put on the media, and where."""

from typing import NamedTuple

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
SECTOR = 512
INFO_BLOCK_AT, INFO_BLOCK_END = 4 * KIB, 8 * KIB
SECTOR_MAP = 2 * MIB - INFO_BLOCK_END  # at the end of a sector namespace
PIECE = 64  # the length of each structure that mkfs writes
IN_PROGRESS_AT = 126  # the byte that mkfs.xfs sets first and clears last
IN_PROGRESS = "in progress"
SMALLEST_XFS = 520 * MIB


class InfoBlock(NamedTuple):
    mode: str
    map: object = None
    align: object = None
    uuid: object = None
    parent: object = None  # the label's UUID; under another label the block is ignored


RAW = InfoBlock("raw")


class Superblock(NamedTuple):
    type: str
    uuid: str
    reflink: bool = False

    @property
    def is_filesystem(self):
        return self.type in ("xfs", "ext4")


class Data(NamedTuple):
    """One byte of somebody's."""

    serial: int


def data_area(size, info):
    """The offset and length of what a namespace's device shows."""
    if info.mode == "raw" or not info.uuid:
        return 0, size
    if info.mode == "sector":
        return INFO_BLOCK_END, size - INFO_BLOCK_END - SECTOR_MAP
    unit = max(info.align, 2 * MIB)
    page_structures = size // 64 if info.map == "dev" else 0
    offset = -(-(INFO_BLOCK_END + page_structures) // unit) * unit
    return offset, size - offset


def mkfs_writes(superblock, size):
    """Each (offset, length, content) in order, in two halves. A killed mkfs has written only the first."""
    quarter = size // 4 // (2 * MIB) * 2 * MIB
    ends = [(0, 4 * KIB, None), (size - 128 * KIB, 128 * KIB, None)]
    tables = [(offset, PIECE, "metadata") for offset in (64 * KIB, quarter + 512, 3 * quarter + 5 * MIB)]
    if superblock.type != "xfs":
        return [*ends, *tables[:2]], [tables[2], (0, PIECE, superblock)]
    begun = [(0, PIECE, superblock), (PIECE, PIECE, "metadata"), (IN_PROGRESS_AT, 1, IN_PROGRESS)]
    spare = (quarter, PIECE, superblock)
    return [*ends, *begun, *tables[:2], spare], [tables[2], (IN_PROGRESS_AT, 1, None)]


def journal_at(size):
    """Where mounting a filesystem writes."""
    return size // 2 // MIB * MIB + 3 * MIB


def mkfs_pieces(superblock, size):
    """The offsets of the pieces that mkfs leaves other than zero, at any time."""
    writes = [write for half in mkfs_writes(superblock, size) for write in half]
    return sorted({offset // PIECE * PIECE for offset, _, content in writes if content})
