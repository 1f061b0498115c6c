"""Counts, names and messages, shortened and ordered for the reader."""

from __future__ import annotations

import re
from typing import Sequence

from ....validation.common.text import printable, printable_lines

one_line = printable


def shorten(text: str, limit: int) -> str:
    """The start of a message, as one line."""
    line = " ".join(printable_lines(text).split())
    return line if len(line) <= limit else line[: limit - 3] + "..."


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def natural_order(name: str) -> list[str]:
    """A sort key that puts node2 before node10."""
    return [part.zfill(24) if index % 2 else part for index, part in enumerate(re.split(r"([0-9]+)", name))]


def name_some(hosts: Sequence[str], most: int = 4) -> str:
    names = ", ".join(map(printable, hosts[:most]))
    return f"{names} and {len(hosts) - most:,} more" if len(hosts) > most else names
