"""The keys of one entry of a list such as pmem_namespaces."""

from __future__ import annotations

from typing import Any, Callable, Collection, Mapping

from ..base.quoting import quoted, shortened
from . import values


def key_name(typed: Any) -> str:
    return str(typed).strip().lower().replace("-", "_")


def read_keys(
    item: Mapping[Any, Any],
    readers: Mapping[str, Callable[[Any], Any]],
    other_words: Mapping[str, str],
    may_be_empty: Collection[str] = (),
) -> tuple[dict[str, Any], list[str]]:
    """The values that could be read, and the problems. `other_words` holds what other tools call the same keys."""
    fields: dict[str, Any] = {}
    problems = []
    for typed_key, value in item.items():
        key = key_name(typed_key)
        if key not in readers:
            close = other_words.get(key) or values.suggestion(key, readers)
            hint = f"Did you mean {close}?" if close else f"The keys are {', '.join(readers)}."
            problems.append(f"unknown key {shortened(str(typed_key))}. {hint}")
        elif key in fields:
            problems.append(f"{key} is given twice.")
        elif value is None and key not in may_be_empty:
            problems.append(f"{key} has no value. Give it one, or leave the key out.")
        else:
            try:
                fields[key] = readers[key](value)
            except ValueError as error:
                problems.append(f"{key}: {quoted(value)}: {error}.")
    return fields, problems
