"""The form of an explanation. Texts are plain sentences; a command or a name that one types is in `backticks`."""

from __future__ import annotations

from typing import Mapping, NamedTuple


class Explanation(NamedTuple):
    """It holds for every node with the code. The node's own message has the names and the exact command."""

    meaning: str
    next_step: str


class Family(NamedTuple):
    """One section of docs/causes.md or docs/refusals.md."""

    title: str
    page: str  # the page of docs/ that tells more, such as "regions.md"
    entries: Mapping[str, Explanation]
    # Only for causes.
    checks: tuple[str, ...] = ()  # those that give them; empty if any check can
    risk: str = ""  # the answer to "Is data at risk?"
