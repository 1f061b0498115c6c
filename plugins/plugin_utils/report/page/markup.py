"""Small pieces of HTML that the page and its nodes share. Each function escapes the text that it is given."""

from __future__ import annotations

import re
from functools import lru_cache
from html import escape

from .....validation.common.text import printable_lines
from ..outcomes.outcome import in_words

# Every state has a sign of its own and a word, so that colour only repeats them.
SIGNS = {
    "certified": "✓",
    "pass": "✓",
    "failed": "✕",
    "fail": "✕",
    "warn": "!",
    "error": "?",
    "incomplete": "?",
    "skip": "\N{EN DASH}",
    "unreachable": "∅",
    "refused": "▪",
    "reboot-required": "↻",
    "drifted": "≠",
    "ok": "=",
    "unmeasured": "!",
    "pending": "≠",
    "failing": "✕",
    "standing": "✕",
    "removed": "\N{EN DASH}",
    "wear": "↗",
    "replaced": "↻",
    "moved": "→",
    "added": "+",
    "firmware": "↻",
    "waived": "!",
    "gone": "\N{EN DASH}",
    "recovered": "✓",
}


@lru_cache(maxsize=4096)
def text(value: str) -> str:
    return escape(printable_lines(value))


def with_commands(value: str) -> str:
    """Commands stand between backticks."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", text(value)) if "`" in value else text(value)


def badge(state: str, words: str = "") -> str:
    return (
        f'<span class="badge {state}"><i aria-hidden="true">{SIGNS[state]}</i>{text(words or in_words(state))}</span>'
    )
