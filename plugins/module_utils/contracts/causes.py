"""Every cause that a check can give. They are released: operators group nodes by them and alert on them."""

from __future__ import annotations

from typing import Literal, Union

from ..model.codes import CheckCause, RefusalCode

StopState = Literal["unreachable", "refused", "reboot-required", "error"]  # why a host left the play early
Cause = Union[CheckCause, RefusalCode, StopState]  # the check `layout` passes on the codes of what `matching` finds

# These stand in every later certificate, until the operator acknowledges them.
LASTING: tuple[Cause, ...] = ("dirty-shutdown", "device-renumbered", "module-missing", "data-lost")
