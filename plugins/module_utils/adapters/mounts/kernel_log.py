"""What the kernel says while a command runs. mount(8) leaves the reason for a failure there."""

from __future__ import annotations

import os
import re
from contextlib import contextmanager, suppress
from typing import Callable, Iterator

_OF_FILESYSTEMS = re.compile(r"(?i)(xfs|ext4|selinux)")
_WORST_IGNORED_LEVEL = 5  # notices and below tell of what went well
_MOST_MESSAGES = 3


@contextmanager
def following() -> Iterator[Callable[[], str]]:
    """Gives a function that returns the filesystems' complaints since then, or "" if the log can't be read."""
    try:
        descriptor = os.open("/dev/kmsg", os.O_RDONLY | os.O_NONBLOCK)
    except OSError:
        yield str
        return
    try:
        os.lseek(descriptor, 0, os.SEEK_END)
        yield lambda: _complaints(descriptor)
    finally:
        os.close(descriptor)


def _complaints(descriptor: int) -> str:
    messages = []
    with suppress(OSError):  # the end of the log
        while entry := os.read(descriptor, 8192):
            header, _semicolon, text = entry.decode(errors="replace").partition(";")
            level = int(header.partition(",")[0]) % 8
            if level < _WORST_IGNORED_LEVEL and _OF_FILESYSTEMS.match(text) and "EXPERIMENTAL" not in text:
                messages.append(text.partition("\n")[0])
    return "; ".join(messages[-_MOST_MESSAGES:])
