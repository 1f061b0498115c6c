"""Line and bar charts as inline SVG. Every text is escaped here."""

from __future__ import annotations

import math
from html import escape
from typing import Callable, Mapping

WIDTH, HEIGHT = 340, 190
_LEFT, _RIGHT, _TOP, _BOTTOM = 42, 322, 10, 156
_BAR_ROW = 32
_COLOURS = 8
_CLOSEST_LABELS = 36


def number(value: float) -> str:
    """Three significant digits, with k or M for large values."""
    suffix, unit = next(((suffix, unit) for suffix, unit in (("M", 1e6), ("k", 1e3)) if value >= unit), ("", 1))
    return f"{float(f'{value / unit:.3g}'):g}{suffix}"


def lines(
    title: str,
    series: Mapping[str, Mapping[int, float]],
    across: str,
    label: Callable[[int], str],
    logarithmic: bool = False,
) -> str:
    """Threads are spaced by value, anything else by its logarithm. `logarithmic` is for the vertical axis."""
    xs = sorted({x for points in series.values() for x in points})
    values = [value for points in series.values() for value in points.values()]
    ticks = _decades(min(values), max(values)) if logarithmic else _steps(max(values))
    x_of = _scale(xs[0], xs[-1], _LEFT + 8, _RIGHT, across != "threads")
    y_of = _scale(ticks[0], ticks[-1], _BOTTOM, _TOP, logarithmic)

    parts = [f'<path class="grid" d="{"".join(f"M{_LEFT} {y_of(tick)}H{_RIGHT + 8}" for tick in ticks)}"/>']
    parts += [f'<text class="end" x="{_LEFT - 5}" y="{y_of(tick) + 4}">{number(tick)}</text>' for tick in ticks]
    last_label = -_CLOSEST_LABELS
    for x in xs:
        if x_of(x) - last_label >= _CLOSEST_LABELS:
            last_label = x_of(x)
            parts.append(f'<text class="mid" x="{last_label}" y="{_BOTTOM + 15}">{escape(label(x))}</text>')
    parts.append(f'<text class="mid" x="{(_LEFT + _RIGHT) // 2}" y="{HEIGHT - 3}">{escape(across)}</text>')
    legend = []
    for index, (name, points) in enumerate(series.items()):
        ordered = sorted(points.items())
        spots = [f"{x_of(x)} {y_of(value)}" for x, value in ordered]
        figures = ", ".join(f"{label(x)}: {number(value)}" for x, value in ordered)
        parts.append(
            f'<g class="s{index % _COLOURS}"><title>{escape(f"{name} ({figures})")}</title>'
            f'<path class="line" d="M{"L".join(spots)}"/><path class="dots" d="M{"h0M".join(spots)}h0"/></g>'
        )
        legend.append(f'<span><i class="s{index % _COLOURS}"></i>{escape(name)}</span>')
    return _figure(title, HEIGHT, parts, f'<p class="legend">{"".join(legend)}</p>')


def bars(title: str, values: Mapping[str, float]) -> str:
    longest = max(values.values()) or 1
    parts = []
    for row, (name, value) in enumerate(values.items()):
        top, length = row * _BAR_ROW, max(1, round(value / longest * (WIDTH - 50)))
        parts.append(
            f'<text y="{top + 12}">{escape(name)}</text><rect class="s0" y="{top + 16}" width="{length}" height="11"/>'
            f'<text class="value" x="{length + 5}" y="{top + 26}">{number(value)}</text>'
        )
    return _figure(title, len(values) * _BAR_ROW, parts)


def _figure(title: str, height: int, parts: list[str], legend: str = "") -> str:
    return (
        f'<figure><figcaption>{escape(title)}</figcaption><svg viewBox="0 0 {WIDTH} {height}" role="img" '
        f'aria-label="{escape(title)}">{"".join(parts)}</svg>{legend}</figure>'
    )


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
