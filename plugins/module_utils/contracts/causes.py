"""Every cause that a check can give. They are released: operators group nodes by them and alert on them."""

from __future__ import annotations

from typing import Literal, NewType, Union

from ..model import codes

StopState = Literal["unreachable", "refused", "reboot-required", "error"]  # why a host left the play early
RefusalCode = NewType("RefusalCode", str)  # the check `layout` passes on the code of what `matching` finds
Cause = Union[codes.CheckCause, codes.RefusalCode, StopState, RefusalCode]

# These stand in every later certificate, until the operator acknowledges them.
LASTING: tuple[Cause, ...] = ("dirty-shutdown", "device-renumbered", "module-missing", "data-lost")
