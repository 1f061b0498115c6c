"""What takes a measurement: the probe, fio, the probe under perf, or an application."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from typing import Callable, NamedTuple, Sequence

from ...plugins.module_utils.base.atomic import replace_text
from ...plugins.module_utils.base.commands import find_tool
from ...plugins.module_utils.base.errors import NodeError
from ...plugins.module_utils.base.units import HUGE_PAGE, SMALL_PAGE
from ...plugins.module_utils.contracts.benchmark import JOBS, STACKS, Results
from ...plugins.module_utils.contracts.benchmark_suites import HUGE_PAGES
from ...plugins.module_utils.model.node import Namespace
from ..common.probe_output import Load
from . import fio, perf, probe, results
from .applications.catalogue import APPLICATIONS
from .applications.sandbox import Sandbox
from .bench import Bench
from .points import PERF, PROBE, Point
from .profiles import Profile
from .scratch import Scratch
from .workspaces import Workspace, set_direct_io


class NoHugePages(NodeError):
    """The filesystem causes this. It is not an error of the benchmark."""


class Context(NamedTuple):
    bench: Bench
    scratch: Scratch
    document: Results
    output: str


class Engine(ABC):
    overhead: float  # a first guess at the seconds around a measurement

    def __init__(self, context: Context) -> None:
        self.context = context

    @staticmethod
    @abstractmethod
    def seconds(profile: Profile) -> float:
        """How long one measurement runs."""

    @abstractmethod
    def measure(self, point: Point, profile: Profile) -> Load:
        """Raises NodeError or OSError if it can't."""

    def close(self) -> None:  # noqa: B027
        """Releases whatever it kept between measurements."""


class Probe(Engine):
    overhead = 0.1

    @staticmethod
    def seconds(profile: Profile) -> float:
        return profile.probe_seconds

    def measure(self, point: Point, profile: Profile) -> Load:
        shares = self.context.scratch.provide(point.groups[0], point.files)
        uncached = [share.descriptor for share in shares if point.direct_io and share.descriptor is not None]
        try:
            for descriptor in uncached:
                set_direct_io(descriptor, True)
            figures = probe.load(point.groups[0], shares, point.block, self.seconds(profile), point.options)
        finally:
            for descriptor in uncached:
                set_direct_io(descriptor, False)
        return _with_the_pages_named(point, figures)


class Fio(Engine):
    overhead = 0.5

    @staticmethod
    def seconds(profile: Profile) -> float:
        return profile.fio_seconds + profile.ramp_seconds

    def measure(self, point: Point, profile: Profile) -> Load:
        shares = [self.context.scratch.provide(group, point.files) for group in point.groups]
        return fio.run(point, shares, profile, os.path.join(self.context.output, JOBS))


class Perf(Engine):
    overhead = 1

    @staticmethod
    def seconds(profile: Profile) -> float:
        return profile.long_seconds

    def measure(self, point: Point, profile: Profile) -> Load:
        shares = self.context.scratch.provide(point.groups[0], point.files)
        figures = _with_the_pages_named(point, perf.profile(point, shares, self.seconds(profile)))
        name, kept = f"{point.file_stem}.folded", self.context.document["stacks"]
        if name not in kept:  # the first is the one among the measurements; the others are repeats
            kept[name] = figures["folded"]
            replace_text(os.path.join(self.context.output, STACKS, name), figures["folded"], durable=False)
        return figures


class Applications(Engine):
    """Keeps one application's instances, one in each place, until another application's turn comes."""

    overhead = 1

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._running: dict[tuple[str, str], Sandbox] = {}

    @staticmethod
    def seconds(profile: Profile) -> float:
        return profile.long_seconds

    def measure(self, point: Point, profile: Profile) -> Load:
        application, key = APPLICATIONS[point.engine], (point.engine, point.workspace.path)
        if any(engine != point.engine for engine, _path in self._running):
            self.close()
        try:
            if key not in self._running:
                self.context.scratch.close()
                self._running[key] = Sandbox(point.workspace, self.context.bench.cpus(point.workspace))
                application.start(self._running[key])
            return application.run(self._running[key], round(self.seconds(profile)))
        except (NodeError, OSError):
            if key in self._running:
                self._running.pop(key).close()
            raise

    def close(self) -> None:
        while self._running:
            self._running.popitem()[1].close()


def engine_type(point: Point) -> type[Engine]:
    named: dict[str, type[Engine]] = {PROBE: Probe, PERF: Perf}
    return Applications if point.engine in APPLICATIONS else named.get(point.engine, Fio)


def absent() -> dict[str, str]:
    """By each engine that is not installed, the packages that have it. fio's are found apart."""
    missing = {engine: each.packages for engine, each in APPLICATIONS.items() if not each.is_installed()}
    return missing if find_tool("perf") else {**missing, PERF: "perf (linux-perf on Debian)"}


class Engines:
    """One engine at a time, on scratch files that they share."""

    def __init__(
        self, bench: Bench, document: Results, output: str, admit: Callable[[Sequence[Namespace]], None]
    ) -> None:
        self._context = Context(bench, Scratch(admit, self._note_overwritten), document, output)
        self._engine: Engine = Probe(self._context)

    def measure(self, point: Point) -> Load:
        if not isinstance(self._engine, engine_type(point)):
            self._engine.close()
            self._engine = engine_type(point)(self._context)
        profile = self._context.bench.profile
        figures = self._engine.measure(point, profile)
        if figures["operations"] and figures["seconds"]:
            return figures
        # On a starved node, a short measurement can end before its threads have had a turn.
        patient = profile._replace(fio_seconds=profile.fio_seconds + 2, probe_seconds=profile.probe_seconds + 2)
        return self._engine.measure(point, patient)

    def close(self) -> None:
        try:
            self._engine.close()
        finally:
            self._context.scratch.close()

    def _note_overwritten(self, workspace: Workspace) -> None:
        """Saved before the first write, so that the results say that the device was overwritten even after a kill."""
        document = self._context.document
        if workspace.name not in document["overwritten"]:
            document["overwritten"].append(workspace.name)
            results.save(document, self._context.output)


def _with_the_pages_named(point: Point, figures: Load) -> Load:
    if point.series == HUGE_PAGES and took_small_faults(point, figures):
        raise NoHugePages("files there don't get huge pages; `pmem-validate --only huge-pages` shows why")
    return figures


def took_small_faults(point: Point, figures: Load) -> bool:
    """Many more faults than huge pages explain, and a fair part of what small ones would."""
    mapped = figures["operations"] * point.block if point.engine == PERF else point.working_set  # perf's maps anew
    with_huge = mapped // HUGE_PAGE + 16 * point.threads
    with_small = min(figures["operations"], mapped // SMALL_PAGE)
    return bool(figures["faults"] > max(with_huge, with_small / 4))
