"""Which firmware the fleet's modules run."""

from __future__ import annotations

from collections import Counter
from typing import Iterable, NamedTuple

from ....module_utils.model.firmware import number_of
from ..outcomes.outcome import Outcome


class Level(NamedTuple):
    kind: str
    version: str  # empty if the modules don't tell
    modules: int
    too_old: int  # how many of them are below their node's minimum
    hosts: list[str]

    @property
    def title(self) -> str:
        return f"{self.kind} {self.version or 'unknown'}".strip()


def firmware_levels(outcomes: Iterable[Outcome]) -> list[Level]:
    """By kind, the newest first. Empty if no module tells its version."""
    hosts: dict[tuple[str, str], list[str]] = {}
    too_old: Counter[tuple[str, str]] = Counter()
    for outcome in outcomes:
        for module in outcome.hardware.modules:
            hosts.setdefault((module.kind, module.firmware), []).append(outcome.host)
            if module.has_old_firmware:
                too_old[module.kind, module.firmware] += 1
    levels = [Level(*key, len(own), too_old[key], list(dict.fromkeys(own))) for key, own in hosts.items()]
    levels.sort(key=lambda level: number_of(level.version) or (), reverse=True)
    return sorted(levels, key=lambda level: level.kind) if any(level.version for level in levels) else []
