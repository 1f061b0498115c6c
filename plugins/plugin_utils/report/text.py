"""Other people's text, made fit to show."""

from __future__ import annotations

import re
from typing import Sequence

# Control characters (XML forbids them, terminals obey them), direction overrides, and what UTF-8 cannot encode.
_UNSHOWABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def visible(text: str) -> str:
    """Spells out each character that would act instead of show. Newlines and tabs stay."""
    if text.isascii() and text.isprintable():  # nearly always, and much quicker to find out
        return text
    return _UNSHOWABLE.sub(lambda match: ascii(match.group())[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return visible(text).replace("\n", "\\n").replace("\t", "\\t")


def shorten(text: str, limit: int) -> str:
    """The start of a message, as one line."""
    line = " ".join(visible(text).split())
    return line if len(line) <= limit else line[: limit - 3] + "..."


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def natural_order(name: str) -> list[str]:
    """A sort key that puts node2 before node10."""
    return [part.zfill(24) if index % 2 else part for index, part in enumerate(re.split(r"([0-9]+)", name))]


def name_some(hosts: Sequence[str], most: int = 4) -> str:
    names = ", ".join(map(one_line, hosts[:most]))
    return f"{names} and {len(hosts) - most:,} more" if len(hosts) > most else names
