"""What other operations see of a goal that waits for a reboot. Pure."""

from __future__ import annotations

from typing import Iterator

from ...model.refusal import Refusal
from ...model.unfinished import Unfinished
from .model import Optane


def pending_goals(optane: Optane, boot_id: str) -> Iterator[Unfinished]:
    """Only site.yml looks at all the sockets' goals before it reboots. An erasure would not outlast the next boot."""
    sockets = {part.socket for part in optane.pending}
    if not optane.layout_read:
        sockets |= {written.goal.socket for written in optane.written if written.awaits_reboot(boot_id)}
    if sockets:
        refusal = Refusal(
            "goal-pending",
            f"A goal is pending on socket {', '.join(map(str, sorted(sockets)))}, so a boot changes its regions.",
            "Run site.yml first. It finishes the goals, or says how to cancel them.",
        )
        yield Unfinished("provision", refusal, frozenset({"reboot", "sanitize"}))
