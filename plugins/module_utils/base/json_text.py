"""The one way to read JSON that anyone may have written, and the limits that it shares with variables."""

from __future__ import annotations

import json
import math
from typing import Any, Mapping, TypeVar

from .quoting import quoted

T = TypeVar("T")

_MOST_LEVELS = 32
_MOST_VALUES = 2_000_000
_MOST_DIGITS = 30
_TOO_DEEP = f"it is nested more than {_MOST_LEVELS} levels deep"
_TOO_LARGE = f"it holds a number that is not finite, or has more than {_MOST_DIGITS} digits"


def parse_json(text: str | bytes) -> Any:
    """Raises only ValueError. What it returns passes `check_limits`."""
    try:
        value = json.loads(text, parse_int=_whole_number)
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    check_limits(value)
    return value


def of_type(kind: type[T], value: Any) -> T:
    """A part of what `parse_json` gave. Raises ValueError if it is of another type."""
    if type(value) is not kind:  # pylint: disable=unidiomatic-typecheck  # a bool is no int here
        raise ValueError(f"{quoted(value)} is not of type {kind.__name__}")
    return value


def _whole_number(digits: str) -> int:
    if len(digits) > _MOST_DIGITS + 1:  # before Python spends minutes on converting it
        raise ValueError(_TOO_LARGE)
    return int(digits)


def check_limits(value: Any) -> None:
    """Raises ValueError for a value that would overflow the stack or a float when it is printed or computed with."""
    level, seen = [value], 0
    for _level in range(_MOST_LEVELS + 1):
        inner: list[Any] = []
        for item in level:
            if isinstance(item, Mapping):
                inner += [*item.keys(), *item.values()]
            elif isinstance(item, (list, tuple)):
                inner += item
            elif isinstance(item, (int, float)) and not _is_ordinary(item):
                raise ValueError(_TOO_LARGE)
            if seen + len(inner) > _MOST_VALUES:  # YAML's aliases can make a short file stand for billions
                raise ValueError(f"it holds more than {_MOST_VALUES:,} values")
        if not inner:
            return
        level, seen = inner, seen + len(inner)
    raise ValueError(_TOO_DEEP)


def _is_ordinary(number: float) -> bool:
    return abs(number) < 10**_MOST_DIGITS and math.isfinite(number)
