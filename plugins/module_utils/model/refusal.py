"""A reason why a node, or a part of it, is not as declared or may not be changed."""

from __future__ import annotations

from typing import NamedTuple


class Refusal(NamedTuple):
    code: str
    found: str  # what is there, and what was wanted
    remedy: str  # the exact way forward

    def __str__(self) -> str:
        return f"{self.found} {self.remedy}"
