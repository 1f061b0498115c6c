"""The few lines that end a run in the terminal, however many hosts it had."""

from __future__ import annotations

from .fleet import Fleet, Group
from .outcome import in_words
from .text import counted, one_line, shorten

_MOST_CAUSES = 8
_MOST_HOSTS = 4


def summarise(fleet: Fleet) -> list[str]:
    counts = ", ".join(f"{count:,} {in_words(verdict)}" for verdict, count in fleet.counts.items())
    lines = [f"{counted(len(fleet.outcomes), 'node')} - {counts}"]
    lines += [_describe(group) for group in fleet.groups[:_MOST_CAUSES]]
    if len(fleet.groups) > _MOST_CAUSES:
        lines.append(f"and {counted(len(fleet.groups) - _MOST_CAUSES, 'more cause')}")
    return lines


def _describe(group: Group) -> str:
    hosts = ", ".join(map(one_line, group.hosts[:_MOST_HOSTS]))
    if len(group.hosts) > _MOST_HOSTS:
        hosts += f" and {len(group.hosts) - _MOST_HOSTS:,} more"
    cause = group.cause
    if not cause.check:
        return f"{in_words(cause.kind).upper()} {hosts} - {shorten(group.summary, 100)}"
    code = f" ({in_words(cause.code)})" if cause.code else ""
    return f"{cause.kind.upper()} {hosts} - {one_line(cause.check + code)}"
