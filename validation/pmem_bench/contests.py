"""Which two measurements answer a suite's question. They differ only in what the question is about."""

from __future__ import annotations

from collections import defaultdict
from typing import Any, NamedTuple, Sequence, Tuple, get_args

from ...plugins.module_utils.contracts.benchmark_suites import DESCRIPTIONS, Facet, Question
from ...plugins.module_utils.contracts.benchmark_wording import is_time, unit_of
from .bench import Bench
from .points import Point
from .workspaces import DRAM

Measured = Sequence[Tuple[Point, float]]
FACETS: tuple[Facet, ...] = get_args(Facet)


class Contest(NamedTuple):
    question: Question
    points: tuple[Point, Point]

    def turns(self, repeats: int) -> list[Point]:
        """Who goes first alternates, so that a drift in the node's speed favours neither."""
        first, second = self.points
        return [point for repeat in range(repeats) for point in ((second, first) if repeat % 2 else (first, second))]


def speed(point: Point, value: float) -> float:
    """More is better, also for a latency."""
    return 1 / value if is_time(unit_of(point.suite, point.metric)) else value


def find(bench: Bench, measured: Measured) -> list[Contest]:
    """`measured` is of one suite."""
    ranked = [point for point, _value in sorted((m for m in measured if m[1]), key=lambda m: -speed(*m))]
    found = []
    for question in DESCRIPTIONS[ranked[0].suite].questions if ranked else ():
        asked = [p for p in ranked if all(getattr(p, facet) == value for facet, value in question.where.items())]
        for sides in _sides(bench, question, asked):
            pair = _best_pair(question, asked, *sides)
            if pair:
                found.append(Contest(question, pair))
    return found


def _sides(bench: Bench, question: Question, points: list[Point]) -> list[tuple[list[Point], list[Point]]]:
    if question.is_about_places:
        places = [[point for point in points if point.target == place.name] for place in bench.filesystems()]
        return [(places[0], other) for other in places[1:]]
    own = [point for point in points if not point.workspace.is_compared]
    if "target" not in question.varies:
        own = [point for point in own if point.workspace.kind != DRAM]
    if not question.sides:
        if "target" in question.varies:  # a RAM tier and its DRAM have questions of their own
            own = [point for point in own if point.workspace.memory_node is None]
        return [(own, own)]
    one, other = ([point for point in own if point.series in side] for side in question.sides)
    return [(one, other)]


def _best_pair(
    question: Question, ranked: list[Point], one: list[Point], other: list[Point]
) -> tuple[Point, Point] | None:
    """Under the conditions where the best figure was seen, of those that both sides were measured under."""
    alike: dict[tuple[Any, ...], list[Point]] = defaultdict(list)
    for point in ranked:
        if point in one or point in other:
            alike[tuple(getattr(point, facet) for facet in FACETS if facet not in question.varies)].append(point)
    for points in alike.values():
        first = next((point for point in points if point in one), None)
        second = next((point for point in points if point in other and point is not first), None)
        if first and second:
            return first, second
    return None
