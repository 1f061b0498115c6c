"""The hosts of one run taken together: worst first, and grouped by what is wrong with them."""

from __future__ import annotations

from collections import Counter
from typing import Iterable, NamedTuple

from .outcome import STATUSES, VERDICTS, Outcome, in_words
from .text import natural_order

# The matrix starts with these; every other check follows by name.
_LEADING_COLUMNS = (
    "layout",
    "page-cache-bypass",
    "huge-pages",
    "nt-store",
    "cpu-cache-bypass",
    "health",
    "bad-blocks",
    "persistence",
    "numa",
)
_KINDS = ("fail", "error", "unreachable", "refused", "reboot-required", "warn")


class Cause(NamedTuple):
    kind: str  # a check's status, or the state of a host that stopped
    check: str = ""
    code: str = ""

    @property
    def title(self) -> str:
        if not self.check:
            return in_words(self.kind)
        return f"{self.check}: {in_words(self.code)}" if self.code else self.check


class Group(NamedTuple):
    """The hosts that share a cause, with the first one's words for it."""

    cause: Cause
    summary: str
    remedy: str
    hosts: list[str]


class Fleet:
    def __init__(self, outcomes: Iterable[Outcome], time: str, left_out: Iterable[str] = ()) -> None:
        by_name = sorted(outcomes, key=lambda outcome: natural_order(outcome.host))
        self.time = time
        self.left_out = sorted(left_out, key=natural_order)
        self.groups = _group_by_cause(by_name)
        # For each host, its causes as positions in `groups`, so the worst and most widespread comes first.
        self.groups_of: dict[str, list[int]] = {outcome.host: [] for outcome in by_name}
        for position, group in enumerate(self.groups):
            for host in group.hosts:
                self.groups_of[host].append(position)
        self.outcomes = sorted(by_name, key=self._rank)
        self.counts = Counter(outcome.verdict for outcome in self.outcomes)

    def _rank(self, outcome: Outcome) -> tuple[int, int]:
        return VERDICTS.index(outcome.verdict), min(self.groups_of[outcome.host], default=len(self.groups))

    @property
    def columns(self) -> list[str]:
        ids = {check.id for outcome in self.outcomes for check in outcome.checks}
        return [name for name in _LEADING_COLUMNS if name in ids] + sorted(ids.difference(_LEADING_COLUMNS))


def worst_statuses(outcome: Outcome) -> dict[str, str]:
    """For each check id, the worst status over its targets."""
    ordered = sorted(outcome.checks, key=lambda check: STATUSES.index(check.status), reverse=True)
    return {check.id: check.status for check in ordered}


def _group_by_cause(outcomes: Iterable[Outcome]) -> list[Group]:
    groups: dict[Cause, Group] = {}
    for outcome in outcomes:
        findings = [(Cause(c.status, c.id, c.cause), c.summary, c.remedy) for c in outcome.checks if c.is_finding]
        if outcome.stop:
            findings.append((Cause(outcome.stop.state), outcome.stop.message, outcome.stop.remedy))
        for cause, summary, remedy in findings:
            hosts = groups.setdefault(cause, Group(cause, summary, remedy, [])).hosts
            if hosts[-1:] != [outcome.host]:
                hosts.append(outcome.host)
    return sorted(groups.values(), key=_group_rank)


def _group_rank(group: Group) -> tuple[int, int, int, Cause]:
    """Among equally widespread causes, the earlier column is the likelier root: no DAX also means no huge pages."""
    check = group.cause.check
    column = _LEADING_COLUMNS.index(check) if check in _LEADING_COLUMNS else len(_LEADING_COLUMNS)
    return _KINDS.index(group.cause.kind), -len(group.hosts), column, group.cause
