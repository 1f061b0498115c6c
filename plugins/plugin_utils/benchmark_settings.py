"""The benchmark role's variables, as people type them, checked before anything runs."""

from __future__ import annotations

import re
from typing import Any, Collection, Mapping, NamedTuple

from ..module_utils.base.json_text import check_limits
from ..module_utils.base.quoting import quoted
from ..module_utils.contracts.benchmark import PROFILES, FigureName
from ..module_utils.contracts.benchmark_suites import DEFAULT_SUITES, SUITES
from ..module_utils.layout.values import suggestion, words

DEFAULT_TOLERANCE = 15.0
_MOST_PROBLEMS = 50


class Figure(NamedTuple):
    name: FigureName
    verb: str
    unit: str
    more_is_better: bool

    def show(self, value: float) -> str:
        return f"{round(value, 2):g} {self.unit}"


FIGURES: Mapping[str, Figure] = {
    figure.name: figure
    for figure in (
        Figure("read_gb_s", "reads", "GB/s", True),
        Figure("write_gb_s", "writes", "GB/s", True),
        Figure("read_latency_ns", "has a read latency of", "ns", False),
        Figure("write_latency_ns", "has a write latency (store and flush) of", "ns", False),
    )
}


class SettingsError(Exception):
    """Says everything that is wrong, at once."""


class Settings(NamedTuple):
    profile: str
    suites: list[str]
    scratch: list[str]
    targets: list[str]
    compare: list[str]
    floors: dict[str, float]
    tolerance: float
    seconds: float | None
    progress_seconds: float
    reconnect_seconds: float


def parse(given: Mapping[str, Any]) -> Settings:
    problems: list[str] = []
    for variable, value in given.items():
        try:
            check_limits(value)
        except ValueError as error:
            raise SettingsError(f"pmem_benchmark_{variable} can't be read: {error}.") from None

    def listed(variable: str) -> tuple[str, ...]:
        try:
            return words(given.get(variable) or [])
        except ValueError as error:
            problems.append(f"pmem_benchmark_{variable} is {quoted(given[variable])}: {error}.")
            return ()

    def choice(variable: str, value: Any, known: Collection[str]) -> str:
        word = str(value).strip().lower()
        if word not in known:
            close = suggestion(word, known)
            hint = f"Did you mean {close}?" if close else f"Use one of {', '.join(known)}."
            problems.append(f"pmem_benchmark_{variable} has {quoted(str(value))}, which is unknown. {hint}")
        return word

    def amount(variable: str, value: Any, unit: str, below: float = float("inf")) -> float:
        match = re.fullmatch(rf"([0-9]{{1,15}}(?:\.[0-9]*)?)\s*(?:{unit})?", str(value).strip(), re.IGNORECASE)
        if match and 0 < float(match[1]) < below:
            return float(match[1])
        bounds = "above 0" if below == float("inf") else f"between 0 and {below:g}"
        problems.append(f"pmem_benchmark_{variable} is {quoted(str(value))}. Set it to a number {bounds}, in {unit}.")
        return 0

    floors = {}
    if isinstance(given["floors"] or {}, Mapping):
        for key, value in (given["floors"] or {}).items():
            name = choice("floors", key, FIGURES)
            if name in FIGURES:
                floors[name] = amount(f"floors.{name}", value, FIGURES[name].unit)
    else:
        problems.append("pmem_benchmark_floors must map figures to limits, such as {read_gb_s: 30}.")
    suites = {choice("suites", suite, SUITES) for suite in listed("suites")}
    settings = Settings(
        profile=choice("profile", given["profile"], PROFILES),
        suites=[suite for suite in SUITES if suite in (suites or DEFAULT_SUITES)],
        scratch=sorted(listed("scratch")),
        targets=list(listed("targets")),
        compare=list(listed("compare")),
        floors=floors,
        tolerance=amount("tolerance", given["tolerance"], "%", below=100),
        seconds=None if given["seconds"] in (None, "") else amount("seconds", given["seconds"], "s"),
        progress_seconds=amount("progress_seconds", given["progress_seconds"], "s"),
        reconnect_seconds=amount("reconnect_seconds", given["reconnect_seconds"], "s"),
    )
    for directory in settings.compare:
        if not directory.startswith("/"):
            problems.append(f"pmem_benchmark_compare has {quoted(directory)}. Use an absolute path on the node.")
    if problems:
        raise SettingsError("\n".join(problems[:_MOST_PROBLEMS]))
    return settings
