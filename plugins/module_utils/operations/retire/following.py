"""What the module pmem_retire does to follow an erasure. It takes no lock, and changes nothing."""

from __future__ import annotations

import time
from typing import Any

from ...base.errors import NodeError
from ...contracts.erasure import unfinished_record
from . import notes


def follow(seconds: float) -> dict[str, Any]:
    """Returns `progress` if the erasure still runs after that long, and else its `record`."""
    deadline = time.monotonic() + seconds
    try:
        while notes.is_running():
            if time.monotonic() >= deadline:
                return {"progress": notes.read_progress()._asdict()}
            time.sleep(1)
        return _ending()
    except (NodeError, OSError) as error:
        return {"failed": True, "outcome": "error", "msg": str(error)}


def _ending() -> dict[str, Any]:
    progress, record = notes.read_progress(), notes.read_record()
    # The record on the node may be that of an earlier erasure.
    if progress.is_finished and record:
        return {"record": record}
    cause = "The erasure was killed, or the node rebooted."
    if progress.error:
        cause = f"The erasure stopped: {progress.error}"
    journal = notes.read_journal()
    return {
        "failed": True,
        "outcome": "error",
        "msg": f"{cause} The node is NOT erased. Run retire.yml again to continue.",
        **({"record": unfinished_record(journal)} if journal and not journal.only_reads else {}),
    }
