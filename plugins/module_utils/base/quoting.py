"""Repeating what someone typed in a message, however long it was."""

from __future__ import annotations

import shlex
from typing import Any


def shortened(text: str, longest: int = 200) -> str:
    """Cut in the middle, because a message says at its end what to do."""
    if len(text) <= longest:
        return text
    return f"{text[: longest // 2]} ... {text[-longest // 2 :]}"


def quoted(value: Any) -> str:
    """For a value that has passed `json_text.check_limits`."""
    return shortened(repr(value))


def for_shell(word: str) -> str:
    """For a command that a message tells the operator to run."""
    return shlex.quote(word)
