"""What changed since earlier runs, as the page and the terminal say it."""

from __future__ import annotations

from typing import Iterable, Literal, Mapping, NamedTuple, Sequence

from ..text import counted, name_some, natural_order, shorten
from ..times import minute_of

ChangeKind = Literal[
    "failing", "standing", "removed", "wear", "replaced", "moved", "added", "firmware", "waived", "gone", "recovered"
]
# In the order in which they are shown.
LABELS: Mapping[ChangeKind, str] = {
    "failing": "new failure",
    "standing": "not checked again",
    "removed": "DIMM removed",
    "wear": "rising wear",
    "replaced": "DIMM replaced",
    "moved": "DIMM moved",
    "added": "DIMM added",
    "firmware": "new firmware",
    "waived": "now waived",
    "gone": "no longer applies",
    "recovered": "recovered",
}
_ORDER = {kind: position for position, kind in enumerate(LABELS)}
_MOST_LINES = 12


class Change(NamedTuple):
    kind: ChangeKind
    host: str
    subject: str  # what hosts can have in common: a failure's title, or a firmware version
    text: str
    seconds_left: int = 0  # until wear reaches its limit


class Standing(NamedTuple):
    """An earlier run's failure that this run didn't look at."""

    host: str
    title: str
    summary: str
    time: str  # of the last run that saw it
    remedy: str

    def as_change(self) -> Change:
        remedy = f"\nRemedy: {self.remedy}" if self.remedy else ""
        return Change("standing", self.host, self.title, f"Failed on {self.time}: {self.summary}{remedy}")


class Changes(NamedTuple):
    since: int | None = None  # the time of the run before this one
    found: Sequence[Change] = ()
    standing: Sequence[Standing] = ()
    notices: Sequence[str] = ()  # about the history itself

    @property
    def all(self) -> list[Change]:
        return [*self.found, *(each.as_change() for each in self.standing)]


class ChangeGroup(NamedTuple):
    kind: ChangeKind
    subject: str
    changes: list[Change]  # the most urgent first

    @property
    def title(self) -> str:
        return f"{LABELS[self.kind]}: {self.subject}" if self.subject else LABELS[self.kind]

    @property
    def hosts(self) -> list[str]:
        return list(dict.fromkeys(change.host for change in self.changes))


def group_changes(changes: Iterable[Change]) -> list[ChangeGroup]:
    groups: dict[tuple[ChangeKind, str], ChangeGroup] = {}
    for change in sorted(changes, key=lambda change: (change.seconds_left, natural_order(change.host))):
        key = change.kind, change.subject
        groups.setdefault(key, ChangeGroup(*key, [])).changes.append(change)
    return sorted(groups.values(), key=lambda group: (_ORDER[group.kind], -len(group.changes), group.subject))


def change_lines(changes: Changes) -> list[str]:
    """For the terminal: a few lines, however many hosts there are. The failures that stand have lines of their own."""
    lines = list(changes.notices)
    if changes.since is not None and changes.found:
        lines += [f"Changed since {minute_of(changes.since)}:", *_lines(changes.found)]
    if changes.standing:
        lines += ["Earlier failures that this run did not check again:"]
        lines += _lines(each.as_change() for each in changes.standing)
    return lines


def _lines(changes: Iterable[Change]) -> list[str]:
    groups = group_changes(changes)
    lines = [_describe(group) for group in groups[:_MOST_LINES]]
    if groups[_MOST_LINES:]:
        lines.append(f"  and {counted(len(groups) - _MOST_LINES, 'more kind')}; the report has them")
    return lines


def _describe(group: ChangeGroup) -> str:
    hosts, first = group.hosts, group.changes[0]
    example = f"on {first.host}, {first.text}" if hosts[1:] else first.text
    return f"  {LABELS[group.kind].upper()} {name_some(hosts)} - {shorten(group.subject or example, 300)}"
