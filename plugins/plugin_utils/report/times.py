"""Times, as the certificates write them and as the report shows them."""

from __future__ import annotations

from datetime import datetime, timezone
from typing import Any

DAY = 24 * 60 * 60
LAST_SECOND = 1000 * 365 * DAY  # a later time is no time


def seconds_of(timestamp: Any) -> int:
    """Since 1970. 0 for what is no timestamp."""
    try:
        seconds = int(datetime.fromisoformat(timestamp.replace("Z", "+00:00")).timestamp())
    except (ArithmeticError, AttributeError, TypeError, ValueError):
        return 0
    return seconds if 0 < seconds < LAST_SECOND else 0


def date_of(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, timezone.utc).date().isoformat()


def minute_of(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, timezone.utc).strftime("%Y-%m-%d %H:%M UTC")
