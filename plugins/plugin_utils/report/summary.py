"""The few lines that end a run in the terminal, however many hosts it had."""

from __future__ import annotations

from collections import Counter

from .fleet import Fleet, Group
from .outcome import Outcome, in_words
from .text import counted, one_line, shorten

_MOST_CAUSES = 8
_MOST_HOSTS = 4
_MOST_STEPS = 12


def summarise(fleet: Fleet) -> list[str]:
    counts = ", ".join(f"{count:,} {state}" for state, count in Counter(map(_state_of, fleet.outcomes)).items())
    lines = [f"{counted(len(fleet.outcomes), 'node')} - {counts}"]
    for group in fleet.groups[:_MOST_CAUSES]:
        lines += [_describe(group), *_list_steps(group)]
    if len(fleet.groups) > _MOST_CAUSES:
        lines.append(f"and {counted(len(fleet.groups) - _MOST_CAUSES, 'more cause')}")
    return lines


def _state_of(outcome: Outcome) -> str:
    """Plain "ok" is for a node of which there is nothing more to say."""
    if outcome.verdict == "ok" and outcome.steps:
        return "with changes pending"
    if outcome.verdict == "ok" and outcome.warnings:
        return "with warnings"
    return in_words(outcome.verdict)


def _list_steps(group: Group) -> list[str]:
    lines = [f"  {one_line(step)}" for step in group.steps[:_MOST_STEPS]]
    if len(group.steps) > _MOST_STEPS:
        lines.append(f"  and {len(group.steps) - _MOST_STEPS:,} more")
    return lines


def _describe(group: Group) -> str:
    hosts = ", ".join(map(one_line, group.hosts[:_MOST_HOSTS]))
    if len(group.hosts) > _MOST_HOSTS:
        hosts += f" and {len(group.hosts) - _MOST_HOSTS:,} more"
    cause = group.cause
    if not cause.check:
        # No failed task repeats a warning, so this line has to hold all of it.
        summary = shorten(group.summary, 1000 if cause.code else 100)
        whose = f" on {one_line(group.hosts[0])}" if group.steps and len(group.hosts) > 1 else ""
        return f"{in_words(cause.kind).upper()} {hosts} - {summary}{whose}"
    code = f" ({in_words(cause.code)})" if cause.code else ""
    return f"{cause.kind.upper()} {hosts} - {one_line(cause.check + code)}"
