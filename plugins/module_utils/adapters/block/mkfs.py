"""Makes filesystems whose files can be mapped with huge pages."""

from __future__ import annotations

from ...base.commands import run
from ...layout.recipe import mkfs_command

SECONDS = 3600


def make(filesystem: str, device: str, uuid: str) -> None:
    run(mkfs_command(filesystem, device, uuid), SECONDS)
