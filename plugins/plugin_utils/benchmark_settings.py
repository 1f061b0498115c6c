"""The benchmark role's variables, as people type them, checked before anything runs."""

from __future__ import annotations

import re
from typing import Any, Collection, Mapping, NamedTuple

from ..module_utils.contracts.benchmark import PROFILES, SUITES
from ..module_utils.layout.values import suggestion

DEFAULT_TOLERANCE = 15.0


class Figure(NamedTuple):
    name: str
    verb: str
    unit: str
    more_is_better: bool

    def show(self, value: float) -> str:
        return f"{round(value, 2):g} {self.unit}"


FIGURES = {
    figure.name: figure
    for figure in (
        Figure("read_gb_s", "reads", "GB/s", True),
        Figure("write_gb_s", "writes", "GB/s", True),
        Figure("read_latency_ns", "takes for a load", "ns", False),
        Figure("write_latency_ns", "takes for a store and flush", "ns", False),
    )
}


class SettingsError(Exception):
    """Says everything that is wrong, at once."""


class Settings(NamedTuple):
    profile: str
    suites: list[str]
    scratch: list[str]
    floors: dict[str, float]
    tolerance: float
    seconds: float | None
    progress_seconds: float
    reconnect_seconds: float


def parse(given: Mapping[str, Any]) -> Settings:
    problems: list[str] = []

    def choice(variable: str, value: Any, known: Collection[str]) -> str:
        word = str(value).strip().lower()
        if word not in known:
            close = suggestion(word, known)
            hint = f"Did you mean {close}?" if close else f"Write one of {', '.join(known)}."
            problems.append(f"pmem_benchmark_{variable} has {str(value)!r}, which is unknown. {hint}")
        return word

    def amount(variable: str, value: Any, unit: str, below: float = float("inf")) -> float:
        match = re.fullmatch(rf"\s*(\d+(?:\.\d*)?)\s*(?:{unit})?\s*", str(value), re.IGNORECASE)
        if match and 0 < float(match[1]) < below:
            return float(match[1])
        bounds = "above 0" if below == float("inf") else f"between 0 and {below:g}"
        problems.append(f"pmem_benchmark_{variable} is {str(value)!r}. Write a number {bounds}, in {unit}.")
        return 0

    floors = {}
    if isinstance(given["floors"] or {}, Mapping):
        for key, value in (given["floors"] or {}).items():
            name = choice("floors", key, FIGURES)
            if name in FIGURES:
                floors[name] = amount(f"floors.{name}", value, FIGURES[name].unit)
    else:
        problems.append("pmem_benchmark_floors must map figures to limits, such as {read_gb_s: 30}.")
    suites = {choice("suites", suite, SUITES) for suite in _listed(given["suites"])}
    settings = Settings(
        profile=choice("profile", given["profile"], PROFILES),
        suites=[suite for suite in SUITES if suite in suites or not suites],
        scratch=sorted(set(_listed(given["scratch"]))),
        floors=floors,
        tolerance=amount("tolerance", given["tolerance"], "%", below=100),
        seconds=None if given["seconds"] in (None, "") else amount("seconds", given["seconds"], "s"),
        progress_seconds=amount("progress_seconds", given["progress_seconds"], "s"),
        reconnect_seconds=amount("reconnect_seconds", given["reconnect_seconds"], "s"),
    )
    if problems:
        raise SettingsError("\n".join(problems))
    return settings


def _listed(value: Any) -> list[str]:
    items = value if isinstance(value, (list, tuple)) else str(value or "").split(",")
    return [str(item).strip() for item in items if str(item).strip()]
