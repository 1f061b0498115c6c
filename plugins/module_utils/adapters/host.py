"""The machine around the memory: system, tools, accounts and paths."""

from __future__ import annotations

import grp
import os
import pwd
import re
from contextlib import suppress
from typing import Iterable

from ..base.commands import find_tool
from ..base.files import BOOT_ID, read_attribute
from ..base.units import KIB
from ..model.node import Host, MountPoint, Ownership

TOOLS = ("ndctl", "mkfs.xfs", "xfs_io", "mkfs.ext4", "dumpe2fs", "chattr", "bats", "fio")
_FAMILIES = {"debian": "debian", "ubuntu": "debian", "rhel": "redhat", "fedora": "redhat", "suse": "suse"}


def read() -> Host:
    meminfo = dict(re.findall(r"^(\w+): +(\d+)", read_attribute("/proc/meminfo") or "", re.MULTILINE))
    system = os.uname()
    return Host(
        name=system.nodename,
        kernel=system.release,
        boot_id=read_attribute(BOOT_ID) or "",
        family=family_of(read_attribute("/etc/os-release") or ""),
        memory=int(meminfo.get("MemTotal", 0)) * KIB,
        memory_available=int(meminfo.get("MemAvailable", 0)) * KIB,
        hypervisor=_hypervisor(),
        tools=frozenset(tool for tool in TOOLS if find_tool(tool)),
    )


def family_of(os_release: str) -> str:
    words = re.findall(r"\w+", " ".join(re.findall(r"^ID(?:_LIKE)?=(.*)", os_release, re.MULTILINE)))
    return next((_FAMILIES[word] for word in words if word in _FAMILIES), "unknown")


def _hypervisor() -> str | None:
    if not re.search(r"^flags.* hypervisor\b", read_attribute("/proc/cpuinfo") or "", re.MULTILINE):
        return None
    return read_attribute("/sys/class/dmi/id/sys_vendor") or "unknown"


def ownership_of(path: str) -> Ownership | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return Ownership(status.st_uid, status.st_gid, status.st_mode & 0o7777)


def read_mount_point(path: str) -> MountPoint:
    real_path = os.path.realpath(path)
    try:
        with os.scandir(real_path) as entries:
            kind = "occupied" if next(entries, None) else "empty"
    except FileNotFoundError:
        kind = "absent"
    except OSError:
        kind = "obstructed"
    return MountPoint(real_path, kind, ownership_of(real_path))


def user_ids(names: Iterable[str]) -> dict[str, int]:
    found = {}
    for name in names:
        with suppress(KeyError):
            found[name] = pwd.getpwnam(name).pw_uid
    return found


def group_ids(names: Iterable[str]) -> dict[str, int]:
    found = {}
    for name in names:
        with suppress(KeyError):
            found[name] = grp.getgrnam(name).gr_gid
    return found
