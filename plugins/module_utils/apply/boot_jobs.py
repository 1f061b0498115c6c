"""Stores what a boot is to set up. The settings come first and go last, so the next run finds half-done work."""

from __future__ import annotations

from typing import Any

from ..adapters.boot import jobs
from ..adapters.host import program
from ..model.boot import BootJob
from ..model.paths import BOOT_PROGRAM


def store(job: BootJob, settings: Any, wait: int) -> None:
    """None removes the settings and the unit."""
    if settings is None:
        remove(job)
        return
    jobs.write_settings(job, settings)
    program.install(BOOT_PROGRAM)
    jobs.install(job, wait)


def remove(job: BootJob, kept: Any = None) -> None:
    """`kept` are notes that ask nothing of a boot."""
    jobs.remove(job)
    if set(jobs.read_settings()) <= {job}:
        program.remove(BOOT_PROGRAM)
    jobs.write_settings(job, kept)
