"""Whether the kernel would take a filesystem's options, found out before anything is unmounted."""

from __future__ import annotations

from typing import Collection, Sequence

from ...matching.mountable import trial_for
from ...model.node import Signature
from ...model.questions import TrialResult
from ..draft import Draft


def try_options(draft: Draft, signature: Signature, wanted: Sequence[str], known_good: Collection[str]) -> TrialResult:
    trial = trial_for(signature, wanted, known_good)
    return trial if isinstance(trial, TrialResult) else draft.asker.trial(trial)
