"""What a region back end tells the validator of a module, in words that belong to no vendor."""

from __future__ import annotations

from typing import NamedTuple

from ..model.node import Health
from .checks import Result

UNHEALTHY_STATES = ("fatal", "critical", "non-functional", "non-critical")  # of Health.state, worst first
RESEAT_MODULE = "Check the BIOS event log. Then take the DIMM out and insert it again, or replace it."


class ModuleReading(NamedTuple):
    health: Health  # the kernel's readings and the back end's, taking the worse where they differ
    locked: bool
    slot: str | None = None  # its name on the board
    health_reason: str | None = None
    alarms: tuple[str, ...] = ()  # in the words of Health.alarms; only the back end sees these
    faults: tuple[Result, ...] = ()  # only the back end sees these
    belongs_in_region: bool = False  # the back end says that it has persistent capacity, or should have
    socket: int | None = None
    kind: str | None = None
    firmware: str | None = None
    size: int | None = None
