"""The part of the picture that only ipmctl can see."""

from __future__ import annotations

from typing import NamedTuple


class Optane(NamedTuple):
    version: str = ""
