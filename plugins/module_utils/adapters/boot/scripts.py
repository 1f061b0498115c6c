"""The commands and settings that an administrator has arranged for every boot, as text to search."""

from __future__ import annotations

import os
import re
from typing import Iterator, Mapping, Sequence

from ...base.files import list_directory
from ...model.node import Mount
from ..mounts import paths
from .units import Settings

FILES = (
    "/proc/cmdline",
    "/etc/rc.local",
    "/etc/rc.d/rc.local",
    "/etc/init.d/boot.local",
    "/etc/crontab",
    "/etc/sysfs.conf",
)
DIRECTORIES = (
    *("/etc/udev/rules.d", "/etc/tmpfiles.d", "/etc/sysfs.d", "/etc/init.d", "/etc/cron.d"),
    *("/var/spool/cron", "/var/spool/cron/crontabs", "/etc/initramfs-tools/scripts/local-top"),
)
_COMMAND_KEYS = ("ExecStartPre", "ExecStart", "ExecStartPost")
_LARGEST_SCRIPT = 256 << 10


def read(started: Mapping[str, Settings], mount_table: Sequence[Mount]) -> list[str]:
    """Each text, and each script that one of them names."""
    listed = [*FILES, *(f"{directory}/{name}" for directory in DIRECTORIES for name in list_directory(directory))]
    commands = ["\n".join(line for key in _COMMAND_KEYS for line in unit.get(key, ())) for unit in started.values()]
    texts = [*commands, *_texts_of(listed, mount_table)]
    named = {path for text in texts for path in re.findall(r"(?<![\w./])/(?!dev/|proc/|sys/|run/)[\w./+-]+", text)}
    return [*texts, *_texts_of(sorted(named - set(listed)), mount_table)]


def _texts_of(files: Sequence[str], mount_table: Sequence[Mount]) -> Iterator[str]:
    for path in files:
        real = paths.real_path(path, mount_table)
        if path not in FILES and not (paths.is_safe_to_touch(real, mount_table) and os.path.isfile(real)):
            continue
        try:
            with open(real, "rb") as file:
                head = file.read(512)
                if b"\0" not in head:
                    yield re.sub(r"(?m)^\s*#.*", "", os.fsdecode(head + file.read(_LARGEST_SCRIPT)))
        except OSError:
            continue
