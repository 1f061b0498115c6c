"""What other operations see of a reboot that is about to happen."""

from __future__ import annotations

import time
from typing import Iterator

from ...base.stored import StoredFile
from ...model.node import Node
from ...model.refusal import Refusal
from ...model.unfinished import Unfinished

_SECONDS = 300  # by then the node is going down, or the run that was to reboot it has been killed
# A note, and not the lock itself: the boot's jobs need the lock when they stop. It ends with the boot, as /run does.
_EXPIRY = StoredFile(
    "/run/daxready-reboot.json", 1, lambda fields: fields.number("until"), 0, None, lambda until: {"until": until}
)


def note(is_coming: bool) -> None:
    _EXPIRY.write(round(time.monotonic()) + _SECONDS if is_coming else 0)


def read(_node: Node) -> Iterator[Unfinished]:
    left = _EXPIRY.read() - time.monotonic()
    if left > 0:
        remedy = f"Run again after the reboot. If that run was killed first, run again in {left:.0f} s."
        refusal = Refusal("reboot-pending", "Another daxready run is rebooting this node.", remedy)
        yield Unfinished("boot", refusal, frozenset({"start"}))
