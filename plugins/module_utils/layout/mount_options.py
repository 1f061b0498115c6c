"""Which mount options can stop, hang or loop a boot.

daxready's fstab lines have `nofail` and `x-systemd.before=local-fs.target`. So the boot waits for the mount, for a
limited time, and goes on without it. An option must not take the limit away, make the boot depend on the mount, or make
the mount wait for something that starts after local-fs.target.
"""

from __future__ import annotations

import re
from typing import Callable, Mapping, Sequence

LONGEST_WAIT_SECONDS = 3600

_OTHER_SOURCE = "would change what is mounted"
_REFUSED = {
    **dict.fromkeys(("bind", "rbind", "move", "remount", "loop", "offset", "sizelimit", "encryption"), _OTHER_SOURCE),
    **dict.fromkeys(("helper", "uhelper"), "would let another program manage the mount"),
    "fail": "would stop the boot when the memory is missing",
    "_netdev": "would make the mount wait for the network, which waits for the mount",
    "x-systemd.makefs": "would format the namespace at boot, without consent",
}
# An option with one of these prefixes is refused unless it is listed below: each systemd release adds some.
_CLOSED_FAMILIES = ("x-systemd.", "x-mount.", "x-initrd.", "verity.")
_HARMLESS = (
    *("x-systemd.automount", "x-systemd.idle-timeout", "x-systemd.device-bound", "x-systemd.growfs"),
    *("x-systemd.rw-only", "x-systemd.pcrfs", "x-mount.mkdir", "x-mount.owner", "x-mount.group", "x-mount.mode"),
    *("x-mount.noloop", "x-mount.nocanonicalize", "x-mount.auto-fstypes"),
)

# These never wait for a local mount, so a mount may wait for them.
_BEFORE_LOCAL_MOUNTS = (
    *("local-fs-pre.target", "systemd-modules-load.service", "systemd-remount-fs.service"),
    *("systemd-udevd.service", "systemd-udev-trigger.service", "systemd-udev-settle.service"),
)
_AFTER_LOCAL_MOUNTS = (
    *("local-fs.target", "remote-fs.target", "sysinit.target", "basic.target", "multi-user.target"),
    *("graphical.target", "default.target", "systemd-tmpfiles-setup.service", "systemd-journal-flush.service"),
)
_SERVICE = r"[\w:.@-]+\.(service|socket|timer)"
_EARLY_SERVICE = (
    r"(systemd|dracut|initrd|plymouth|lvm2?|dm-event|mdadm|mdmon(itor)?|multipathd?|udev|kmod|blk-availability|zfs"
    r"|iscsid?|open-iscsi|keyboard-setup|cryptdisks|emergency|rescue|cloud-init|selinux|nvmefc)[-.@]"
)
_LOGIN_SERVICE = r"(?i)(sshd?|dbus|(serial-|console-)?getty|network(ing|manager)?|wickedd?)[-.@]"

_SECONDS_IN = {
    **dict.fromkeys(("us", "usec"), 1e-6),
    **dict.fromkeys(("ms", "msec"), 1e-3),
    **dict.fromkeys(("", "s", "sec", "second", "seconds"), 1.0),
    **dict.fromkeys(("m", "min", "minute", "minutes"), 60.0),
    **dict.fromkeys(("h", "hr", "hour", "hours"), 3600.0),
    **dict.fromkeys(("d", "day", "days"), 86400.0),
}
_SPAN = r"([0-9]+(?:\.[0-9]+)?)([a-z]*)"


def boot_problem(option: str) -> str | None:
    """A sentence without its full stop that starts with the option, such as "fail would stop the boot ..."."""
    problem = _problem(option)
    return f"{option} {problem}" if problem else None


def _problem(option: str) -> str | None:
    # The first is systemd's old spelling. The second passes any option on, if the kernel knows it.
    option = re.sub(r"^comment=systemd\.", "x-systemd.", re.sub(r"^(x-systemd\.graceful-option=)+", "", option))
    name, _equals, value = option.partition("=")
    name, value = name.lower(), value.strip('"')
    if name in _REFUSED:
        return _REFUSED[name]
    if (name, value) == ("errors", "panic"):
        return "would crash the node at every boot once the filesystem is damaged"
    if name in _BY_VALUE:
        return _BY_VALUE[name](value)
    if name.startswith(_CLOSED_FAMILIES) and name not in _HARMLESS:
        return "is not among the options that are known to be safe for the boot"
    return None


def seconds_in(time: str) -> float | None:
    """Of a time as systemd writes it, such as 1min30s. None for anything else."""
    spans = re.findall(_SPAN, time)
    is_readable = "".join(map("".join, spans)) == time and all(unit in _SECONDS_IN for _number, unit in spans)
    return sum(float(number) * _SECONDS_IN[unit] for number, unit in spans) if spans and is_readable else None


def _timeout(value: str) -> str | None:
    # systemd takes 0, and whatever rounds to 0, for no limit.
    if 0.001 <= (seconds_in(value) or 0) <= LONGEST_WAIT_SECONDS:
        return None
    return "could hang the boot when the memory is missing (a timeout must be above 0, and at most 1h)"


def _waits_for(unit: str) -> str | None:
    if unit in _BEFORE_LOCAL_MOUNTS:
        return None
    return "could make the mount wait for a unit that itself waits for the mount, which is a dependency loop at boot"


def _is_ordinary_service(unit: str) -> bool:
    return bool(re.fullmatch(_SERVICE, unit)) and not re.match(_EARLY_SERVICE, unit)


def _comes_before(unit: str) -> str | None:
    if unit in _AFTER_LOCAL_MOUNTS or _is_ordinary_service(unit):
        return None
    return (
        "could start the mount before a unit that it needs, which is a dependency loop at boot (name a service instead)"
    )


def _wanted_by(unit: str) -> str | None:
    """This orders nothing, and the unit starts whether or not the mount fails."""
    return None if re.fullmatch(r"[\w:.@-]+\.[a-z]+", unit) else "doesn't name a systemd unit"


def _required_by(unit: str) -> str | None:
    if _is_ordinary_service(unit) and not re.match(_LOGIN_SERVICE, unit):
        return None
    return "could stop the boot, or logging in, when the memory is missing (name an application's service)"


_BY_VALUE: Mapping[str, Callable[[str], str | None]] = {
    "x-systemd.device-timeout": _timeout,
    "x-systemd.mount-timeout": _timeout,
    "x-systemd.after": _waits_for,
    "x-systemd.requires": _waits_for,
    "x-systemd.wants": _waits_for,
    "x-systemd.requires-mounts-for": _waits_for,
    "x-systemd.wants-mounts-for": _waits_for,
    "x-systemd.before": _comes_before,
    "x-systemd.wanted-by": _wanted_by,
    "x-systemd.required-by": _required_by,
}


def made_harmless(options: Sequence[str]) -> tuple[str, ...]:
    """The options with which a line can't stop a boot, even if its filesystem is gone."""
    kept = [option for option in options if not boot_problem(option)]
    return tuple(dict.fromkeys([*kept, "nofail"]))


def is_harmless(options: Sequence[str]) -> bool:
    return set(options) == set(made_harmless(options))
