"""Takes the measurements one by one, and saves after each, so that an interrupt loses at most one."""

from __future__ import annotations

import os
import time
from contextlib import closing
from typing import Callable, Sequence

from ...plugins.module_utils.base.errors import NodeError
from ...plugins.module_utils.base.units import HUGE_PAGE, SMALL_PAGE, describe_progress, format_size
from ...plugins.module_utils.contracts.benchmark import JOBS, NotMeasured, Results
from ..common.probe_output import Load
from . import fio, probe, results
from .points import PROBE, Point, Skipped
from .profiles import Profile
from .scratch import Scratch
from .suites import HUGE_PAGES

_FIRST_GUESS = {True: 0.1, False: 0.5}  # seconds around a measurement, by whether it is the probe's


class Clock:
    """Estimates the time left from each measurement's own time, and what has been spent around them so far."""

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._overheads: dict[bool, list[float]] = {True: [], False: []}

    def _nominal(self, point: Point) -> float:
        profile = self._profile
        return profile.probe_seconds if point.engine == PROBE else profile.fio_seconds + profile.ramp_seconds

    def took(self, point: Point, seconds: float) -> None:
        self._overheads[point.engine == PROBE].append(seconds - self._nominal(point))

    def left(self, points: Sequence[Point]) -> int:
        usual = {kind: sum(seen) / len(seen) if seen else _FIRST_GUESS[kind] for kind, seen in self._overheads.items()}
        return round(sum(max(0, self._nominal(point) + usual[point.engine == PROBE]) for point in points))


def run(
    points: Sequence[Point], profile: Profile, document: Results, directory: str, say: Callable[[str], None]
) -> None:
    clock = Clock(profile)
    jobs = os.path.join(directory, JOBS)
    document["state"] = "running"
    try:
        with closing(Scratch()) as scratch:
            for done, point in enumerate(points):
                document["progress"] = {"done": done, "total": len(points), "seconds_left": clock.left(points[done:])}
                results.save(document, directory)
                say(f"{describe_progress(**document['progress'])}: {_title(point)}")
                started = time.monotonic()
                try:
                    document["measurements"].append(results.measurement(point, _measure(point, profile, scratch, jobs)))
                except (NodeError, OSError) as error:
                    _note_skipped(point, error, document["not_measured"])
                clock.took(point, time.monotonic() - started)
        document["progress"] = {"done": len(points), "total": len(points), "seconds_left": 0}
        document["state"] = "finished"
    finally:
        if document["state"] != "finished":
            document["state"] = "interrupted"
        results.save(document, directory)


def _title(point: Point) -> str:
    return f"{point.suite}, {point.series}, {point.operation}, {format_size(point.block)} x {point.threads}"


def _note_skipped(point: Point, error: Exception, skipped: list[NotMeasured]) -> None:
    names = " and ".join(group.workspace.name for group in point.groups)
    skip = Skipped(
        point.suite, point.series, f"On {names}: {error}.", failed=not isinstance(error, _NoHugePages)
    ).as_entry()
    if skip not in skipped:
        skipped.append(skip)


class _NoHugePages(NodeError):
    """The filesystem's doing, and no fault of the run."""


def _measure(point: Point, profile: Profile, scratch: Scratch, jobs: str) -> Load:
    figures = _attempt(point, profile, scratch, jobs)
    if figures["operations"] and figures["seconds"]:
        return figures
    # On a starved node, a short measurement can end before its threads have had a turn.
    patient = profile._replace(fio_seconds=profile.fio_seconds + 2, probe_seconds=profile.probe_seconds + 2)
    return _attempt(point, patient, scratch, jobs)


def _attempt(point: Point, profile: Profile, scratch: Scratch, jobs: str) -> Load:
    shares = [scratch.provide(group, point.files) for group in point.groups]
    if point.engine != PROBE:
        return fio.run(point, shares, profile, jobs)
    figures = probe.load(point.groups[0], shares[0], point.block, profile.probe_seconds, point.options)
    if point.series == HUGE_PAGES and took_small_faults(point, figures):
        raise _NoHugePages("files there don't get huge pages, and `pmem-validate --only huge-pages` says why")
    return figures


def took_small_faults(point: Point, figures: Load) -> bool:
    """Many more faults than huge pages explain, and a fair part of what small ones would."""
    with_huge = point.working_set // HUGE_PAGE + 16 * point.threads
    with_small = min(figures["operations"], point.working_set // SMALL_PAGE)
    return bool(figures["faults"] > max(with_huge, with_small / 4))
