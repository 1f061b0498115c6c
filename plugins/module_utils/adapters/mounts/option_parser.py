"""Asks the kernel whether a filesystem knows some mount options. Nothing is mounted, and nothing is written."""

from __future__ import annotations

import ctypes
import errno
import os
from typing import Sequence

from ...model.questions import TrialResult

_FSOPEN, _FSCONFIG = 430, 431  # the same on every architecture
_CLOSE_ON_EXEC, _SET_FLAG, _SET_STRING = 1, 0, 1
_CONTROL = "daxready-no-such-option"
_syscall = ctypes.CDLL(None, use_errno=True).syscall


def parse_options(filesystem: str, options: Sequence[str]) -> TrialResult:
    """Accepted means that each option and its value is known. The mount may still reject them together."""
    context = _syscall(_FSOPEN, os.fsencode(filesystem), _CLOSE_ON_EXEC)
    if context < 0:
        return TrialResult("untried", f"the kernel can't be asked: {os.strerror(ctypes.get_errno())}")
    try:
        # An older filesystem takes every option here, and reads them only as it mounts.
        if not _is_rejected(context, _CONTROL):
            return TrialResult("untried", f"this kernel's {filesystem} checks options only during a real mount")
        rejected = [option for option in options if _is_rejected(context, option)]
    finally:
        os.close(context)
    return (
        TrialResult("rejected", f"{filesystem} does not accept {', '.join(rejected)}")
        if rejected
        else TrialResult("accepted")
    )


def _is_rejected(context: int, option: str) -> bool:
    name, equals, value = map(os.fsencode, option.partition("="))
    command, argument = (_SET_STRING, value.strip(b'"')) if equals else (_SET_FLAG, None)
    failed = _syscall(_FSCONFIG, context, command, name, argument, 0) < 0
    return failed and ctypes.get_errno() in (errno.EINVAL, errno.ERANGE)
