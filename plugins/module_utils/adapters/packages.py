"""Installs packages with the node's own package manager."""

from __future__ import annotations

from typing import Iterable, NamedTuple, Sequence

from ..base.commands import attempt, find_tool, run
from ..base.errors import NodeError
from ..base.files import read_attribute
from .host import family_of

_SECONDS = 900


class Manager(NamedTuple):
    tool: str
    family: str
    install: tuple[str, ...]
    refresh: tuple[str, ...] = ()  # for a manager that doesn't fetch its package lists by itself
    fio_engine_prefix: str | None = None  # where fio's engines are packaged apart


_APT_INSTALL = (
    *("env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "install", "--yes", "--no-install-recommends", "--no-remove"),
    "--option=DPkg::Lock::Timeout=60",  # unattended upgrades often run just after a boot
    "--option=DPkg::Options::=--force-confold",
)
_MANAGERS = (
    Manager("apt-get", "debian", _APT_INSTALL, refresh=("apt-get", "update")),
    Manager("dnf", "redhat", ("dnf", "install", "--assumeyes"), fio_engine_prefix="fio-engine-"),
    Manager("yum", "redhat", ("yum", "install", "--assumeyes")),
    Manager("zypper", "suse", ("zypper", "--non-interactive", "install", "--no-recommends")),
)
# The package that holds each tool, where the two names differ.
_PACKAGES = {
    "chattr": "e2fsprogs",
    "dumpe2fs": "e2fsprogs",
    "mkfs.ext4": "e2fsprogs",
    "mkfs.xfs": "xfsprogs",
    "xfs_io": "xfsprogs",
}


def packages_with(tools: Iterable[str]) -> list[str]:
    return sorted({_PACKAGES.get(tool, tool) for tool in tools})


def find_manager() -> Manager | None:
    """The distribution's own comes first: a build host may have another one's too."""
    family = family_of(read_attribute("/etc/os-release") or "")
    installed = [manager for manager in _MANAGERS if find_tool(manager.tool)]
    own = [manager for manager in installed if manager.family == family]
    return next(iter(own + installed), None)


def install(packages: Sequence[str]) -> None:
    manager = find_manager()
    if not manager:
        known = ", ".join(manager.tool for manager in _MANAGERS)
        raise NodeError(f"this node has none of {known}, so install {', '.join(packages)} by hand")
    command = [*manager.install, *packages]
    if manager.refresh:
        if not attempt(command, _SECONDS).status:
            return
        attempt(manager.refresh, _SECONDS)  # the package lists may be missing or stale
    run(command, _SECONDS)
