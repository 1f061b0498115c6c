"""What to do about each reason for which a host leaves the play early. The words are in explanations/."""

from __future__ import annotations

from typing import Literal, Mapping, get_args

from ..explanations.catalogue import REFUSALS

ErrorKind = Literal["task-failed", "no-result", "unreadable-certificate", "unexplained-verdict"]

OF_REFUSAL: Mapping[str, str] = {code: explanation.next_step for code, explanation in REFUSALS.items()}
OF_OTHER_REFUSAL = OF_REFUSAL["refused"]
OF_ERROR: Mapping[ErrorKind, str] = {kind: OF_REFUSAL[kind] for kind in get_args(ErrorKind)}
OF_STATE: Mapping[str, str] = {state: OF_REFUSAL[state] for state in ("unreachable", "reboot-required")}
