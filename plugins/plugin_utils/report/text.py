"""Counts, names, messages and evidence, worded for the reader."""

from __future__ import annotations

import json
import re
from typing import Any, Mapping, Sequence

from ....validation.common.text import printable, printable_lines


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


def describe_evidence(evidence: Mapping[str, Any]) -> str:
    entries = [f"{name}: {_value(value)}" for name, value in evidence.items()]
    return ("\n" if dict in map(type, evidence.values()) else "; ").join(entries)


def _value(value: Any) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, (str, int)):
        return str(value)
    if isinstance(value, float):
        return str(round(value, 4))
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name}: {_value(each)}" for name, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_value, value)) + "]"
    return json.dumps(value)
