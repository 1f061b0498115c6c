"""Gives a mounted filesystem a label."""

from __future__ import annotations

from ...base.commands import run
from ...base.errors import NodeError
from ..mounts import mounts


def write(device: str, filesystem: str, label: str) -> None:
    if filesystem == "ext4":
        run(["e2label", device, label])
        return
    path = next((mount.path for mount in mounts.read() if mount.source == device), None)
    if not path:
        raise NodeError(f"{device} is not mounted")
    run(["xfs_io", "-c", f"label -s {label}", path])
