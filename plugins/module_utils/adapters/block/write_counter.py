"""The kernel's count of writes to a block device, which shows that nobody has written since daxready last looked."""

from __future__ import annotations

import os
from contextlib import suppress

from ...base.files import read_attribute
from . import blocks

_SECTORS_READ, _SECTORS_WRITTEN = 2, 6  # columns of the device's stat file


def _directory(device: str) -> str:
    return f"{blocks.BLOCK_DEVICES}/{os.path.basename(device)}"


def is_counting(device: str) -> bool:
    return read_attribute(f"{_directory(device)}/queue/iostats") == "1"


def set_counting(device: str, counting: bool) -> None:
    """The drivers of persistent memory don't count by default. If this fails, there is simply no mark."""
    with suppress(OSError), open(f"{_directory(device)}/queue/iostats", "w", encoding="ascii") as switch:
        switch.write(str(int(counting)))


def mark(device: str) -> str | None:
    """Changes when the device is written to, or disabled and enabled again. None if the kernel isn't counting."""
    if not is_counting(device):
        return None
    try:
        blocks.flush_and_read(device)
        counts = (read_attribute(f"{_directory(device)}/stat") or "").split()
        incarnation = os.stat(_directory(device)).st_ino
    except OSError:
        return None
    # The read above is the control: a driver that didn't count it can't be trusted to count writes.
    if len(counts) <= _SECTORS_WRITTEN or counts[_SECTORS_READ] == "0":
        return None
    return f"{incarnation}:{counts[_SECTORS_WRITTEN]}"
