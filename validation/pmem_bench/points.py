"""One measurement to take, and one that can't be taken."""

from __future__ import annotations

from typing import NamedTuple

from ...plugins.module_utils.contracts.benchmark import NotMeasured, Suite
from .workspaces import Workspace

PROBE = "probe"
FILLED, FRESH, EMPTY = "filled", "fresh", "empty"  # written throughout; allocated only; of length 0


class WorkerGroup(NamedTuple):
    """The threads that work on one workspace. Each has a file, or a part of the device, to itself."""

    workspace: Workspace
    cpus: tuple[int | None, ...]
    length: int  # of each thread's share


class Point(NamedTuple):
    suite: Suite
    series: str
    operation: str
    groups: tuple[WorkerGroup, ...]
    block: int
    engine: str  # fio's, or PROBE
    options: tuple[str, ...] = ()  # the probe's arguments, or the fio switches that are on
    files: str = FILLED

    @property
    def threads(self) -> int:
        return sum(len(group.cpus) for group in self.groups)

    @property
    def working_set(self) -> int:
        return sum(len(group.cpus) * group.length for group in self.groups)


class Skipped(NamedTuple):
    suite: Suite
    series: str
    reason: str
    remedy: str = ""
    failed: bool = False  # it was tried

    def as_entry(self) -> NotMeasured:
        return {
            "suite": self.suite,
            "series": self.series,
            "reason": self.reason,
            "remedy": self.remedy,
            "failed": self.failed,
        }
