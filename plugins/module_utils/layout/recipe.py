"""How daxready makes and mounts a filesystem whose files can be mapped with huge pages."""

from __future__ import annotations

from typing import Iterable

ALWAYS = ("noatime", "nodiratime")
# nofail lets a node boot without its memory, but also drops the ordering before services, which `before` restores.
AT_BOOT = ("nofail", "x-systemd.device-timeout=60s", "x-systemd.before=local-fs.target")
DAX_FILESYSTEMS = ("xfs", "ext4")
SUMMARIES = {"xfs": "su=2m and a 2 MiB extent hint", "ext4": "a 2 MiB stride"}


def mkfs_command(filesystem: str, device: str, uuid: str | None = None) -> list[str]:
    """Never forced: mkfs.xfs's own look for a signature is a second guard."""
    if filesystem == "xfs":
        # The extent hint is in 4 KiB blocks. Reflink rules out DAX before Linux 6.0.
        geometry = ["-b", "size=4096", "-i", "size=2048", "-d", "su=2m,sw=1,extszinherit=512"]
        return ["mkfs.xfs", "-q", "-K", *geometry, "-m", f"reflink=0,uuid={uuid}" if uuid else "reflink=0", device]
    identity = ["-U", uuid] if uuid else []
    return ["mkfs.ext4", "-q", "-b", "4096", "-E", "stride=512,stripe_width=512,nodiscard", *identity, device]


def mount_options(filesystem: str, dax: bool, extras: Iterable[str]) -> tuple[str, ...]:
    """Extras come last, because the last of two opposite options counts."""
    of_filesystem = ["nodiscard"] if filesystem in DAX_FILESYSTEMS else []
    return tuple(dict.fromkeys((*ALWAYS, *of_filesystem, *(["dax"] if dax else []), *AT_BOOT, *extras)))


def extra_options(options: Iterable[str]) -> tuple[str, ...]:
    """Those that the recipe doesn't decide."""
    recipe = (*ALWAYS, *AT_BOOT, "nodiscard")
    return tuple(option for option in options if option not in recipe and option.partition("=")[0] != "dax")
