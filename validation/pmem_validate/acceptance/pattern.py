"""The bytes of a pattern, and their way to the media and back through the probe."""

from __future__ import annotations

import hashlib
import os
from contextlib import contextmanager
from typing import IO, Iterator

from ....plugins.module_utils.base.units import format_size
from ....plugins.module_utils.contracts.checks import Result
from .. import probe
from ..result import passed

_CACHE_LINE = 64


def new_seed() -> str:
    """Random, so that no pattern of another test, or of another place, can pass for this one."""
    return os.urandom(16).hex()


def from_seed(seed: str, length: int) -> bytes:
    return hashlib.shake_256(bytes.fromhex(seed)).digest(length)


def lines_of(content: bytes) -> list[bytes]:
    """A cache line reaches the media whole, or not at all."""
    return [content[start : start + _CACHE_LINE] for start in range(0, len(content), _CACHE_LINE)]


def judge(expected: bytes, found: bytes) -> Result:
    if found == expected:
        return passed(f"the pattern of {format_size(len(expected))} is intact")
    wanted = lines_of(expected)
    intact = sum(ours == theirs for ours, theirs in zip(wanted, lines_of(found)))
    return lost(f"only {intact:,} of the pattern's {len(wanted):,} cache lines are intact")


def lost(summary: str) -> Result:
    remedy = (
        "Don't store data on this node yet. Unless a program overwrote the test pattern, check the BIOS (ADR, and "
        "any setting that erases memory at boot) and the DIMMs' backup power."
    )
    return Result("fail", "pattern-lost", summary, remedy)


def path_of(descriptor: int) -> str:
    """A path by which the probe opens the very file that this process has open."""
    return f"/proc/{os.readlink('/proc/self')}/fd/{descriptor}"


def stream_in(path: str, align: int, content: bytes, seconds: float) -> None:
    """With streaming stores and a fence, as an application would. Nothing is synced."""
    with _file_in_memory() as source:
        source.write(content)
        source.flush()
        probe.measure(seconds, "stream-in", path, align, len(content), path_of(source.fileno()))


def copy_out(path: str, align: int, length: int, seconds: float) -> bytes:
    """A devdax has no read(), and a bad block in a mapping would kill this process."""
    with _file_in_memory() as destination:
        probe.measure(seconds, "copy-out", path, align, length, path_of(destination.fileno()))
        return destination.read()


@contextmanager
def _file_in_memory() -> Iterator[IO[bytes]]:
    with open(os.memfd_create("pattern"), "r+b") as file:
        yield file
