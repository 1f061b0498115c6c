"""What the module pmem_retire does to follow an erasure. It takes no lock, and changes nothing."""

from __future__ import annotations

from typing import Any

from ...base.errors import Paused
from ...contracts.erasure import unfinished_record
from ..entry import enter_unlocked
from .notes import JOB, JOURNAL, PROGRESS, RECORD


def follow(seconds: float) -> dict[str, Any]:
    """Returns `progress` if the erasure still runs after that long, and else its `record`."""
    return enter_unlocked({}, lambda _layout: _follow(seconds))


def _follow(seconds: float) -> dict[str, Any]:
    has_ended, progress = JOB.has_ended_within(seconds), PROGRESS.read()
    if not has_ended:
        raise Paused(progress.activity, progress.done, progress.total)
    record = RECORD.read()
    if progress.is_finished and record:  # the record alone may be that of an earlier erasure
        return {"record": record}
    cause = (
        f"The erasure stopped: {progress.error}" if progress.error else "The erasure was killed, or the node rebooted."
    )
    journal = JOURNAL.read()
    return {
        "failed": True,
        "outcome": "error",
        "msg": f"{cause} The node is NOT erased. Run retire.yml again to continue.",
        **({"record": unfinished_record(journal)} if journal and not journal.only_reads else {}),
    }
