"""Text that both programs print."""

from __future__ import annotations

import time

TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"


def printable(text: str) -> str:
    """Spells out control characters: names come from the node, and a terminal would obey them."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def timestamp(seconds: float | None = None) -> str:
    """In UTC. Without an argument, now."""
    return time.strftime(TIME_FORMAT, time.gmtime(seconds))
