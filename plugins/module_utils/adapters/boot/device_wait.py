"""How long the site has told systemd to wait for a device at boot."""

from __future__ import annotations

import re

from ...base.files import list_directory, read_attribute
from ...layout.mount_options import LONGEST_WAIT_SECONDS, seconds_in

DIRECTORIES = ("/usr/lib/systemd", "/usr/local/lib/systemd", "/run/systemd", "/etc/systemd")  # the last wins
COMMAND_LINE = "/proc/cmdline"
# Each as system.conf and the kernel's command line spell it. Before systemd 252 there is only the second.
_SETTINGS = (
    ("DefaultDeviceTimeoutSec", "default_device_timeout_sec"),
    ("DefaultTimeoutStartSec", "default_timeout_start_sec"),
)


def read() -> float | None:
    """None if it has said nothing. No limit counts as the longest wait that daxready allows."""
    configuration = "\n".join(read_attribute(path) or "" for path in _files())
    command_line = read_attribute(COMMAND_LINE) or ""
    for key, parameter in _SETTINGS:
        values = re.findall(rf"(?m)^[ \t]*{key}[ \t]*=(.*)", configuration)
        values += re.findall(rf"(?<!\S)systemd\.{parameter}=(\S+)", command_line)
        spans = [0 if value.strip() == "infinity" else seconds_in("".join(value.split())) for value in values]
        readable = [span for span in spans if span is not None]
        if readable:
            return min(readable[-1] or LONGEST_WAIT_SECONDS, LONGEST_WAIT_SECONDS)
    return None


def _files() -> list[str]:
    """In the order in which systemd reads them."""
    main = [f"{directory}/system.conf" for directory in DIRECTORIES if "system.conf" in list_directory(directory)]
    drop_ins = {
        name: f"{directory}/system.conf.d/{name}"
        for directory in DIRECTORIES
        for name in list_directory(f"{directory}/system.conf.d")
        if name.endswith(".conf")
    }
    return [*main[-1:], *(drop_ins[name] for name in sorted(drop_ins))]
