"""The kernel's mount table."""

from __future__ import annotations

import re

from ..model import Mount
from .files import read_text


def unescape(field: str) -> str:
    """Undo the octal escapes of fstab and mountinfo."""
    return re.sub(r"\\([0-3][0-7]{2})", lambda match: chr(int(match[1], 8)), field)


def read() -> tuple[Mount, ...]:
    return parse(read_text("/proc/self/mountinfo"))


def parse(mountinfo: str) -> tuple[Mount, ...]:
    return tuple(_mount(line) for line in mountinfo.split("\n") if line)


def _mount(line: str) -> Mount:
    of_mount, of_superblock = (part.split(" ") for part in line.split(" - ", 1))
    options = dict.fromkeys(f"{of_mount[5]},{of_superblock[2]}".split(","))
    if "ro" in options:
        options.pop("rw", None)
    return Mount(
        path=unescape(of_mount[4]),
        filesystem=of_superblock[0],
        options=tuple(options),
        source=unescape(of_superblock[1]),
        device_number=of_mount[2],
        root=unescape(of_mount[3]),
    )
