"""Keeps users' text from being read as syntax."""

from __future__ import annotations

import re


def unescape(field: str) -> str:
    """Undo the octal escapes of fstab and mountinfo."""
    return re.sub(r"\\([0-3][0-7]{2})", lambda match: chr(int(match[1], 8)), field)


def escape(field: str) -> str:
    """As one field of an fstab line."""
    return re.sub(r"[ \t\r\n\\]", lambda match: f"\\{ord(match[0]):03o}", field)
