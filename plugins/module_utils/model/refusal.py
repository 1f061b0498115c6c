"""A reason why a node, or a part of it, is not as declared or may not be changed."""

from __future__ import annotations

from typing import NamedTuple

from ..base.errors import NodeError
from .codes import RefusalCode


class Refusal(NamedTuple):
    code: RefusalCode
    found: str  # what is there, and what was wanted
    remedy: str  # the exact way forward

    def __str__(self) -> str:
        return f"{self.found} {self.remedy}"


class Refused(NodeError):
    """Nothing was changed."""

    def __init__(self, *refusals: Refusal) -> None:
        super().__init__("\n".join(map(str, refusals)))
        self.refusals = refusals


NEEDS_ROOT = Refusal(
    "needs-root",
    "Reading and changing persistent memory needs root.",
    "Set `become: true` on the play, or pass --become.",
)
