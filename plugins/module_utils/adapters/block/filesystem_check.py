"""Checks an unmounted filesystem, and changes nothing."""

from __future__ import annotations

from ...base.commands import attempt

_SECONDS = 3600


def is_sound(filesystem: str, device: str) -> bool:
    """For one of model.damage.REPAIR_COMMANDS."""
    check = ["xfs_repair", "-n"] if filesystem == "xfs" else ["e2fsck", "-f", "-n"]
    return attempt([*check, device], _SECONDS).status == 0
