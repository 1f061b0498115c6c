"""How daxready makes and mounts a filesystem whose files can be mapped with huge pages."""

from __future__ import annotations

from ..model.node import FstabLine

ALWAYS = ("noatime", "nodiratime")
# nofail lets a node boot without its memory, but also drops the ordering before services, which `before` restores.
AT_BOOT = ("nofail", "x-systemd.device-timeout=60s", "x-systemd.before=local-fs.target")
DAX_FILESYSTEMS = ("xfs", "ext4")


def extra_options(line: FstabLine) -> tuple[str, ...]:
    return tuple(option for option in line.options if option not in (*ALWAYS, *AT_BOOT, "nodiscard", "dax"))
