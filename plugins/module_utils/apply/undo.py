"""Puts mounts and their fstab lines back when a step fails (safety rule 2)."""

from __future__ import annotations

from typing import Callable, Collection, TypeVar

from ..adapters.host.usage import Usage
from ..adapters.mounts import fstab, mounts
from ..base.errors import NodeError
from ..layout.mount_options import is_harmless, made_harmless
from ..model.node import FstabLine
from ..planner.mounts.mount_actions import LineChange, MountAt, Unmount
from .gate import require_nobody_holds

T = TypeVar("T")


class MountUndo:
    """What has been begun so far. Each is noted first, because a command can fail after it has taken effect."""

    def __init__(self) -> None:
        self.lines: list[LineChange] = []
        self.unmounted: list[Unmount] = []
        self.mounted: list[MountAt] = []
        self.erased: set[str] = set()  # these have no old filesystem to go back to

    def put_back(self, unfinished: Collection[str]) -> str:
        """`unfinished` names those that were yet to be mounted or erased. Returns sentences on how it went."""
        to_restore = [unmount for unmount in self.unmounted if unmount.name not in self.erased]
        old_paths = {unmount.mount.path for unmount in to_restore}
        # A mount that is new and works can stay, unless it has taken the place of one that goes back.
        in_the_way = {mount.name for mount in self.mounted if mount.line.path in old_paths}
        names = {*unfinished, *in_the_way, *(unmount.name for unmount in to_restore)}
        lines = [change for change in self.lines if change.name in names]
        said: list[str] = []
        for mount in reversed(self.mounted):
            if mount.name in names and mounts.is_mounted(mount.line.path):
                _try(said, f"{mount.line.path} could not be unmounted", mounts.unmount, mount.line.path)
        if lines:
            _try(said, "fstab could not be restored", self._restore_lines, lines)
        for unmount in to_restore:
            path = unmount.mount.path
            if _try(said, f"The old mount at {path} is unmounted, and could not be restored", _mount_again, unmount):
                said.append(f"The old mount at {path} was restored.")
        return " ".join(said)

    def _restore_lines(self, lines: list[LineChange]) -> None:
        fstab.write_changes([(change.new, self._line_before(change)) for change in lines])
        old_paths = {change.old.path for change in self.lines if change.old}
        for change in lines:
            if change.new and change.new.path not in old_paths:
                mounts.release_mount_point(change.new.path)
            if change.old and change.name not in self.erased:
                mounts.seal_mount_point(change.old.path)
        fstab.tell_systemd()

    def _line_before(self, change: LineChange) -> FstabLine | None:
        """With `nofail`, even if somebody had taken that out: whatever has failed the run may fail the boot too."""
        old = None if change.name in self.erased else change.old
        return old._replace(options=made_harmless(old.options)) if old and not is_harmless(old.options) else old


def _mount_again(unmount: Unmount) -> None:
    old = unmount.mount
    if any(mount.path == old.path and mount.device_number == old.device_number for mount in mounts.read()):
        return  # the unmount itself failed, or systemd was quicker
    require_nobody_holds(unmount.namespace, unmount.device, Usage(mounts.read()))
    mounts.seal_mount_point(old.path)
    mounts.mount(unmount.device, old.path, old.filesystem, old.options)


def _try(said: list[str], failure: str, work: Callable[[T], None], argument: T) -> bool:
    """If one part can't be restored, the others still are."""
    try:
        work(argument)
    except (NodeError, OSError) as error:
        said.append(f"{failure}: {error}")
        return False
    return True
