"""Where daxready's mkfs writes on a device, found by running it on a sparse file in memory.

After a killed mkfs, this tells its debris from bytes that anybody else has written.
"""

from __future__ import annotations

import errno
import os
import re
from typing import Iterator

from ...base import commands
from ...base.errors import NodeError
from ...base.units import KIB
from ...layout.recipe import mkfs_command
from ...model.damage import Span, merged

# Times and checksums differ from run to run, so pieces are compared, not bytes.
PIECE = 64
_CHUNK = 64 * KIB
_CONSTANT_HEAD = 48  # up to the end of XFS's UUID; ext4 leaves it zero
_SECONDS = 600


def read(filesystem: str, device: str, size: int, uuid: str) -> list[Span]:
    """Sorted. Raises NodeError or OSError if they can't be found out."""
    image = os.memfd_create("daxready-mkfs")
    try:
        os.ftruncate(image, size)
        command = mkfs_command(filesystem, f"/proc/{os.getpid()}/fd/{image}", uuid)
        geometry = _xfs_geometry(device, uuid) if filesystem == "xfs" else []
        commands.run([command[0], *geometry, *command[1:]], _SECONDS)
        pieces = list(_written_pieces(image))
        with open(device, "rb") as real:
            # Other people's data is likeliest at the very start.
            head_is_of_mkfs = real.read(_CONSTANT_HEAD) == os.pread(image, _CONSTANT_HEAD, 0)
    finally:
        os.close(image)
    return merged(Span(start, start + PIECE) for start in pieces if start or head_is_of_mkfs)


def _xfs_geometry(device: str, uuid: str) -> list[str]:
    """mkfs.xfs chooses differently for a file, so it is told what it would choose for the device. -N writes nothing."""
    command = [word for word in mkfs_command("xfs", device, uuid) if word != "-q"]
    printed = commands.run([command[0], "-N", "-f", *command[1:]])
    found = re.search(r"agsize=(\d+) .*?sectsz=(\d+).*?^log .*?blocks=(\d+)", printed, re.DOTALL | re.MULTILINE)
    if not found:
        raise NodeError("`mkfs.xfs -N` printed no geometry")
    group_blocks, sector_size, log_blocks = found.groups()
    return [
        "-d",
        f"agsize={int(group_blocks) * 4096}",
        "-s",
        f"size={sector_size}",
        "-l",
        f"size={int(log_blocks) * 4096}",
    ]


def _written_pieces(image: int) -> Iterator[int]:
    zeros, position = bytes(_CHUNK), 0
    while True:
        try:
            position = os.lseek(image, position, os.SEEK_DATA)
        except OSError as error:
            if error.errno == errno.ENXIO:  # only a hole is left
                return
            raise
        chunk = os.pread(image, _CHUNK, position)
        if not zeros.startswith(chunk):
            yield from (position + at for at in range(0, len(chunk), PIECE) if any(chunk[at : at + PIECE]))
        position += len(chunk)
