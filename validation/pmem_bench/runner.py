"""Takes the measurements one by one, and saves after each, so that an interrupt loses at most one."""

from __future__ import annotations

import time
from collections import defaultdict
from itertools import groupby
from typing import Callable, Iterable, Sequence

from ...plugins.module_utils.base.errors import NodeError
from ...plugins.module_utils.base.units import describe_progress, format_size
from ...plugins.module_utils.contracts.benchmark import Measurement, Results
from ..common.probe_output import Load
from . import answers, contests, results
from .applications.catalogue import APPLICATIONS
from .bench import Bench
from .contests import Contest
from .engines import NoHugePages, engine_type
from .points import Point, Skipped
from .profiles import Profile


class Clock:
    """Estimates the time left from each measurement's own time, and what has been spent around them so far."""

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._overheads: dict[type, list[float]] = defaultdict(list)

    def took(self, point: Point, seconds: float) -> None:
        engine = engine_type(point)
        self._overheads[engine].append(seconds - engine.seconds(self._profile))

    def left(self, points: Iterable[Point]) -> int:
        usual = {engine: sum(seen) / len(seen) for engine, seen in self._overheads.items()}
        engines = map(engine_type, points)
        return round(sum(max(0, each.seconds(self._profile) + usual.get(each, each.overhead)) for each in engines))


def batches(points: Sequence[Point]) -> list[list[Point]]:
    """What is compared before the next starts: a suite, or one application, whose instances then still run."""

    def key(point: Point) -> tuple[str, str]:
        return point.suite, point.engine if point.engine in APPLICATIONS else ""

    return [list(batch) for _key, batch in groupby(points, key)]


def expected_repeats(bench: Bench, batch: Sequence[Point]) -> list[Point]:
    """As many as there will be. Which points they are depends on what is measured."""
    found = contests.find(bench, [(point, 1) for point in batch])
    return [point for contest in found for point in contest.turns(bench.profile.repeats)]


class Series:
    """All the measurements of one benchmark, taken in order."""

    def __init__(
        self,
        bench: Bench,
        document: Results,
        measure: Callable[[Point], Load],
        save: Callable[[], None],
        say: Callable[[str], None],
    ) -> None:
        self._bench, self._document = bench, document
        self._measure, self._save, self._say = measure, save, say
        self._clock = Clock(bench.profile)
        self._done = 0

    def take(self, points: Sequence[Point]) -> None:
        document = self._document
        document["state"] = "running"
        steps = [(batch, expected_repeats(self._bench, batch)) for batch in batches(points)]
        try:
            for index, (batch, repeats) in enumerate(steps):
                later = [point for sweep, turns in steps[index + 1 :] for point in (*sweep, *turns)]
                measured = self._sweep(batch, repeats + later)
                self._settle(contests.find(self._bench, measured), later)
            document["unanswered"] = answers.unanswered(document)
            document["progress"] = {"done": self._done, "total": self._done, "seconds_left": 0}
            document["state"] = "finished"
        finally:
            if document["state"] != "finished":
                document["state"] = "interrupted"
            self._save()

    def _sweep(self, batch: list[Point], later: list[Point]) -> list[tuple[Point, float]]:
        measured = []
        for index, point in enumerate(batch):
            row = self._step(point, batch[index + 1 :] + later)
            if row:
                self._document["measurements"].append(row)
                measured.append((point, row["value"]))
        return measured

    def _settle(self, found: list[Contest], later: list[Point]) -> None:
        """Measures afresh: the sweep's own figures would favour whichever was lucky enough to be picked."""
        turns = [contest.turns(self._bench.profile.repeats) for contest in found]
        for index, contest in enumerate(found):
            waiting = [point for each in turns[index:] for point in each] + later
            rows: tuple[list[Measurement], list[Measurement]] = ([], [])
            for turn, point in enumerate(turns[index]):
                row = self._step(point, waiting[turn + 1 :], "again: ")
                if not row:
                    break
                rows[point is contest.points[1]].append(row)
            else:
                answers.add(self._document, contest, rows)

    def _step(self, point: Point, waiting: list[Point], prefix: str = "") -> Measurement | None:
        left = self._clock.left([point, *waiting])
        self._document["progress"] = {"done": self._done, "total": self._done + 1 + len(waiting), "seconds_left": left}
        self._save()
        self._say(f"{describe_progress(**self._document['progress'])}: {prefix}{_title(point)}")
        started, row = time.monotonic(), None
        try:
            row = results.measurement(point, self._measure(point))
        except (NodeError, OSError) as error:
            reason = f"On {point.target}: {str(error).rstrip('.')}."
            skip = Skipped(point.suite, point.series, reason, failed=not isinstance(error, NoHugePages)).as_entry()
            if skip not in self._document["not_measured"]:
                self._document["not_measured"].append(skip)
        self._clock.took(point, time.monotonic() - started)
        self._done += 1
        return row


def _title(point: Point) -> str:
    size = f", {format_size(point.block)} x {point.threads}" if point.block else ""
    return f"{point.suite}, {point.series}, {point.operation}{size}, on {point.target}"
