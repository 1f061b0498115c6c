"""One measurement to take, and one that can't be taken."""

from __future__ import annotations

import re
import zlib
from typing import NamedTuple, cast

from ...plugins.module_utils.contracts.benchmark import Column, NotMeasured, Suite
from ...plugins.module_utils.contracts.benchmark_suites import DESCRIPTIONS, LATENCIES, MAPPING
from .workspaces import DRAM, Workspace

PROBE, PERF = "probe", "perf"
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
    engine: str  # PROBE, PERF, one of fio's, or an application's
    options: tuple[str, ...] = ()  # the probe's arguments, or the fio switches that are on
    files: str = FILLED
    access: str = MAPPING
    direct_io: bool = False  # the probe's files are O_DIRECT
    name: str = ""  # for people, where the series alone would mislead

    @property
    def threads(self) -> int:
        return sum(len(group.cpus) for group in self.groups)

    @property
    def working_set(self) -> int:
        return sum(len(group.cpus) * group.length for group in self.groups)

    @property
    def workspace(self) -> Workspace:
        return self.groups[0].workspace

    @property
    def metric(self) -> Column:
        return "mean_ns" if self.operation in LATENCIES else DESCRIPTIONS[self.suite].metric

    @property
    def target(self) -> str:
        return " and ".join(group.workspace.name for group in self.groups)

    @property
    def region(self) -> str:
        return " and ".join(group.workspace.region_name for group in self.groups)

    @property
    def place(self) -> str:
        if self.workspace.kind == DRAM:
            return f"beside {self.region}"
        return f"on {self.target} in {self.region}" if self.region else f"on {self.target}"

    @property
    def file_stem(self) -> str:
        """The checksum tells apart two places whose names differ only in what a file's name leaves out."""
        place = self.workspace.name
        if not re.fullmatch(r"[A-Za-z0-9]{1,40}", place):
            place = f"{place[-40:]} {zlib.crc32(place.encode(errors='replace')):08x}"
        words = f"{self.suite} {self.series} {self.operation} {self.block}B {self.threads}t {place}"
        return re.sub(r"[^A-Za-z0-9_]+", "-", words)


class Skipped(NamedTuple):
    suite: Suite
    series: str
    reason: str
    remedy: str = ""
    failed: bool = False  # it was tried

    def as_entry(self) -> NotMeasured:
        return cast(NotMeasured, self._asdict())
