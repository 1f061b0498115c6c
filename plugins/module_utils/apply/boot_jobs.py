"""Stores what a boot is to set up. The wishes come first and go last, so the next run finds half-done work."""

from __future__ import annotations

from typing import Any

from ..adapters.boot import jobs, program
from ..model.boot import BootJob


def store(job: BootJob, wishes: Any, wait: int) -> None:
    """None removes the wishes and the unit."""
    if wishes is None:
        remove(job)
        return
    jobs.write_wishes(job, wishes)
    program.install()
    jobs.install(job, wait)


def remove(job: BootJob, kept_wishes: Any = None) -> None:
    """`kept_wishes` are notes that ask nothing of a boot."""
    jobs.remove(job)
    if set(jobs.read_wishes()) <= {job}:
        program.remove()
    jobs.write_wishes(job, kept_wishes)
