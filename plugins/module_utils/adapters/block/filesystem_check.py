"""Checks an unmounted filesystem, and changes nothing."""

from __future__ import annotations

from ...base.commands import attempt

_CHECKS = {"xfs": ("xfs_repair", "-n"), "ext4": ("e2fsck", "-f", "-n")}
REPAIR_COMMANDS = {"xfs": "xfs_repair", "ext4": "e2fsck -f"}
_SECONDS = 3600


def is_sound(filesystem: str, device: str) -> bool:
    return attempt([*_CHECKS[filesystem], device], _SECONDS).status == 0
