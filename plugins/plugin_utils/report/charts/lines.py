"""Line charts as inline SVG. Every text is escaped here."""

from __future__ import annotations

import math
from html import escape
from typing import Callable, Mapping, NamedTuple, Sequence

from ....module_utils.contracts.benchmark_wording import short

WIDTH, HEIGHT = 340, 190
_LEFT, _RIGHT, _TOP, _BOTTOM = 42, 322, 10, 156
_CLOSEST_LABELS = 36


class Pen(NamedTuple):
    """Both are numbers of bench.css."""

    colour: int
    dash: int = 0


def lines(
    title: str,
    series: Sequence[tuple[Pen, Mapping[int, float]]],
    across: str,
    labels: Mapping[int, str],
    unit: str,
    logarithmic: bool = False,
) -> str:
    """Threads are spaced by value, anything else by its logarithm. `logarithmic` is for the vertical axis."""
    xs = sorted(labels)
    values = [value for _pen, points in series for value in points.values()]
    logarithmic = logarithmic and min(values) > 0
    ticks = _decades(min(values), max(values)) if logarithmic else _steps(max(values))
    x_of = _scale(xs[0], xs[-1], _LEFT + 8, _RIGHT, across != "threads")
    y_of = _scale(ticks[0], ticks[-1], _BOTTOM, _TOP, logarithmic)

    parts = [f'<path class="grid" d="{"".join(f"M{_LEFT} {y_of(tick)}H{_RIGHT + 8}" for tick in ticks)}"/>']
    parts += [f'<text class="end" x="{_LEFT - 5}" y="{y_of(tick) + 4}">{short(tick, unit)}</text>' for tick in ticks]
    last_label = -_CLOSEST_LABELS
    for x in xs:
        if x_of(x) - last_label >= _CLOSEST_LABELS:
            last_label = x_of(x)
            parts.append(f'<text class="mid" x="{last_label}" y="{_BOTTOM + 15}">{escape(labels[x])}</text>')
    parts.append(f'<text class="mid" x="{(_LEFT + _RIGHT) // 2}" y="{HEIGHT - 3}">{escape(across)}</text>')
    for pen, points in series:
        spots = [f"{x_of(x)} {y_of(value)}" for x, value in sorted(points.items())]
        parts.append(
            f'<g class="d{pen.dash}" style="color:var(--s{pen.colour})">'
            f'<path class="line" d="M{"L".join(spots)}"/><path class="dots" d="M{"h0M".join(spots)}h0"/></g>'
        )
    return f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{escape(title)}">{"".join(parts)}</svg>'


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
