"""One measurement to take, and one that can't be taken."""

from __future__ import annotations

from typing import NamedTuple

from .targets import Target

PROBE = "probe"
FILLED, FRESH, EMPTY = "filled", "fresh", "empty"  # written throughout; allocated only; of length 0


class Crew(NamedTuple):
    """The threads that work on one target. Each has a file, or a part of the device, to itself."""

    target: Target
    cpus: tuple[int | None, ...]
    length: int  # of each thread's share


class Point(NamedTuple):
    suite: str
    series: str
    operation: str
    crews: tuple[Crew, ...]
    block: int
    engine: str  # fio's, or PROBE
    options: tuple[str, ...] = ()  # the probe's arguments, or the fio switches that are on
    files: str = FILLED

    @property
    def threads(self) -> int:
        return sum(len(crew.cpus) for crew in self.crews)

    @property
    def working_set(self) -> int:
        return sum(len(crew.cpus) * crew.length for crew in self.crews)


class Gap(NamedTuple):
    suite: str
    series: str
    reason: str
    remedy: str = ""
    failed: bool = False  # it was tried
