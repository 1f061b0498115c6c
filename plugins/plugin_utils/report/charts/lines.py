"""Where the lines and labels of a line chart go. bench.html.j2 draws them."""

from __future__ import annotations

import math
from typing import Callable, Mapping, NamedTuple, Sequence

from ....module_utils.contracts.benchmark_wording import short

_LEFT, _RIGHT, _TOP, _BOTTOM = 50, 322, 10, 156  # of the points, in the chart's viewBox
_CLOSEST_LABELS = 36


class Pen(NamedTuple):
    """Both are numbers of bench.css."""

    colour: int
    dash: int = 0


class Plot(NamedTuple):
    x_labels: dict[int, str]  # by position
    y_labels: dict[int, str]
    lines: list[tuple[Pen, list[str]]]  # each point as "x y"


def plot(
    series: Sequence[tuple[Pen, Mapping[int, float]]],
    across: str,
    labels: Mapping[int, str],
    unit: str,
    logarithmic: bool = False,
) -> Plot:
    """Threads are spaced by value, anything else by its logarithm. `logarithmic` is for the vertical axis."""
    xs = sorted(labels)
    values = [value for _pen, points in series for value in points.values()]
    logarithmic = logarithmic and min(values) > 0
    ticks = _decades(min(values), max(values)) if logarithmic else _steps(max(values))
    x_of = _scale(xs[0], xs[-1], _LEFT, _RIGHT, across != "threads")
    y_of = _scale(ticks[0], ticks[-1], _BOTTOM, _TOP, logarithmic)

    x_labels: dict[int, str] = {}
    for x in xs:
        if all(x_of(x) - taken >= _CLOSEST_LABELS for taken in x_labels):
            x_labels[x_of(x)] = labels[x]
    lines = [(pen, [f"{x_of(x)} {y_of(value)}" for x, value in sorted(points.items())]) for pen, points in series]
    return Plot(x_labels, {y_of(tick): short(tick, unit) for tick in ticks}, lines)


def _scale(low: float, high: float, start: int, end: int, logarithmic: bool) -> Callable[[float], int]:
    warp: Callable[[float], float] = math.log if logarithmic else float
    span = warp(high) - warp(low)
    return lambda value: round(start + (end - start) * ((warp(value) - warp(low)) / span if span else 0.5))


def _steps(highest: float) -> list[float]:
    """Round values from zero to at least `highest`."""
    highest = highest or 1
    magnitude = 10.0 ** math.floor(math.log10(highest / 5))
    step = next(factor * magnitude for factor in (1, 2, 5, 10, 20) if factor * magnitude * 5 >= highest)
    return [step * index for index in range(math.ceil(highest / step) + 1)]


def _decades(lowest: float, highest: float) -> list[float]:
    return [10.0**power for power in range(math.floor(math.log10(lowest)), math.floor(math.log10(highest)) + 2)]
