"""Plans what a boot is to set up again."""

from __future__ import annotations

from typing import Any, NamedTuple

from ..model.boot import RAM_RULES, BootJob, unit_name
from ..model.node import Node
from ..model.paths import BOOT_PROGRAM, BOOT_SETTINGS, UNIT_DIRECTORY
from .effects import Effects


class SetBootJob(NamedTuple):
    job: BootJob
    settings: Any  # as JSON; None removes them, and the unit
    what: str  # such as "bring tier0 online as system RAM"
    wait: int

    def describe(self) -> str:
        if self.settings is None:
            return f"remove {unit_name(self.job)}, which has nothing left to do"
        return f"set up {unit_name(self.job)} to {self.what} at every boot"

    def effects(self) -> Effects:
        return Effects(files=files_of(self.job))


def files_of(job: BootJob) -> tuple[str, ...]:
    return BOOT_SETTINGS, BOOT_PROGRAM, f"{UNIT_DIRECTORY}/{unit_name(job)}", *[RAM_RULES] * (job == "ram")


def keep_at_boot(node: Node, job: BootJob, settings: Any, what: str, wait: int) -> tuple[SetBootJob, ...]:
    """Nothing, if the next boot would do just that already."""
    boot = node.boot
    is_ready = settings is None or (boot.ready.get(job) == wait and not boot.program_is_stale)
    return () if is_ready and boot.settings.get(job) == settings else (SetBootJob(job, settings, what, wait),)
