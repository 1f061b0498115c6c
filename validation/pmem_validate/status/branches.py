"""The lines of pmem-status, as a tree that is drawn within 80 columns where the names allow."""

from __future__ import annotations

import textwrap
from typing import Iterator, NamedTuple, Sequence

from ...common.text import printable
from ..text import paint

WIDTH = 80


class Branch(NamedTuple):
    text: str
    children: Sequence[Branch] = ()
    concern: str | None = None  # a check's status, which gives the line its colour
    is_prose: bool = False  # it may run over several lines


def drawn(branches: Sequence[Branch], indent: str, colour: bool) -> Iterator[str]:
    for number, branch in enumerate(branches, start=1):
        fork, below = ("└─ ", "   ") if number == len(branches) else ("├─ ", "│  ")
        text = printable(branch.text)
        lines = textwrap.wrap(text, WIDTH - len(indent + fork)) if branch.is_prose else [text]
        for lead, line in zip([fork] + [below] * len(lines), lines):
            yield indent + lead + (paint(branch.concern, line, colour) if branch.concern else line)
        yield from drawn(branch.children, indent + below, colour)
