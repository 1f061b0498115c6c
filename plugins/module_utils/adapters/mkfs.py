"""Makes filesystems whose files can be mapped with huge pages."""

from __future__ import annotations

from ..base.commands import run

SECONDS = 3600


def command(filesystem: str, device: str, uuid: str) -> list[str]:
    """Never forced: mkfs.xfs's own look for a signature is a second guard."""
    if filesystem == "xfs":
        # The extent hint is in 4 KiB blocks. Reflink rules out DAX before Linux 6.0.
        geometry = ["-b", "size=4096", "-i", "size=2048", "-d", "su=2m,sw=1,extszinherit=512"]
        return ["mkfs.xfs", "-q", "-K", *geometry, "-m", f"reflink=0,uuid={uuid}", device]
    return ["mkfs.ext4", "-q", "-b", "4096", "-E", "stride=512,stripe_width=512,nodiscard", "-U", uuid, device]


def make(filesystem: str, device: str, uuid: str) -> None:
    run(command(filesystem, device, uuid), SECONDS)
