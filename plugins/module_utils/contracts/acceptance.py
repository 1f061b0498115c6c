"""What the module pmem_acceptance and `pmem-validate --acceptance` say to each other."""

from __future__ import annotations

from typing import Literal, Sequence, TypedDict, get_args

from ..model.paths import STATE_DIRECTORY
from ..model.refusal import Refusal

Step = Literal["status", "store", "store-deferred", "verify", "discard", "tidy"]
STEPS: tuple[Step, ...] = get_args(Step)
# stored: the patterns wait for a reboot. rebooted: the node has booted since, and only the certificate is left to do.
State = Literal["idle", "stored", "rebooted", "refused"]
NOTES = f"{STATE_DIRECTORY}/acceptance.json"  # there while a test is unfinished, or some of its scratch is left


class Answer(TypedDict):
    """What every step but `verify` prints, as JSON."""

    state: State
    changed: bool
    messages: list[str]  # what could not be cleared away
    refusals: Sequence[Refusal]
