"""Whether an application could use a mount now: it is visible at its path, alive and writable."""

from __future__ import annotations

from typing import Iterator

from ....plugins.module_utils.base.quoting import for_shell
from ....plugins.module_utils.base.units import MIB, format_size
from ....plugins.module_utils.contracts.checks import Result
from ....plugins.module_utils.model.node import Mount, Namespace, Node
from .. import geometry
from ..geometry import Geometry
from ..result import CouldNotRun
from ..targets import Target
from . import remedies, selinux
from .regions import make_writable

_NEARLY_FULL = 8 * MIB


def problems(target: Target, mount: Mount, node: Node) -> Iterator[Result]:
    try:
        state = geometry.read(mount, node.mounts)
    except CouldNotRun as error:
        yield _unreachable(target, mount, error.result)
        return
    if not target.is_meant_read_only:
        yield from _unwritable(target, mount, state, node)
    yield from selinux.problems(mount, node)
    if state.recorded_errors:
        remedy = "Stop what uses it, unmount it, and repair it with e2fsck."
        yield Result("warn", "filesystem-errors", f"ext4 has recorded {state.recorded_errors} errors", remedy)


def why_not_writable(namespace: Namespace, node: Node) -> str | None:
    """The remedy, if the cause is the region."""
    region = node.region_of(namespace)
    if not region.read_only:
        return None
    return remedies.for_unarmed_modules(region, node) or f"{make_writable(region)} Then mount it again."


def _unreachable(target: Target, mount: Mount, result: Result) -> Result:
    """A problem that stops the other checks from running (an error there) is a failure here."""
    if result.cause == "mount-hidden":
        return result._replace(status="fail", cause="mounted-over")
    if result.cause == "filesystem-dead":
        remedy = f"The kernel's log says why. Stop what uses it, then run `{remedies.mount_again(target, mount)}`."
        return result._replace(status="fail", remedy=remedy)
    return result


def _unwritable(target: Target, mount: Mount, state: Geometry, node: Node) -> Iterator[Result]:
    path = for_shell(mount.path)
    if state.is_device_read_only:
        command = f"blockdev --setrw {remedies.source(target)} && mount -o remount,rw {path}"
        remedy = why_not_writable(target.namespace, node) or f"Run `{command}`."
        yield Result("fail", "read-only", f"{target.device} is read-only", remedy)
    elif "ro" in mount.options or "emergency_ro" in mount.options:
        remedy = (
            f"If the kernel's log shows no error of the filesystem, run `mount -o remount,rw {path}`. "
            "If you want it read-only, declare it with mount_options: [ro]."
        )
        yield Result("fail", "read-only", "it is mounted read-only", remedy)
    elif state.is_immutable:
        yield Result("fail", "read-only", "its top directory is immutable", f"Run `chattr -i {path}`.")
    elif state.free < _NEARLY_FULL or not state.has_free_inodes:
        summary = f"only {format_size(state.free)} is free" if state.has_free_inodes else "no inode is free"
        yield Result("warn", "filesystem-full", summary, f"Remove files from {mount.path}.")
