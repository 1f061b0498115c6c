"""Carries out a stage's steps on the real node."""

from __future__ import annotations

import os
from typing import Any, Callable, Mapping, Sequence

from ..adapters import fstab, mounts, state, udev
from ..base.errors import NodeError
from ..model.node import Node
from ..model.record import Record, without_extent
from ..planner import actions
from ..planner.plan import Action
from . import storage


class Performer:
    def __init__(
        self,
        node: Node,
        report: Callable[[Action], None],
        warn: Callable[[str], None],
        of_backends: Mapping[type, Callable[[Any, Node], None]],
    ) -> None:
        self._of_backends = of_backends
        self._node, self._report, self._warn = node, report, warn
        # Telling udev and systemd is slow, so it is done once: before the first mount, or at the end.
        self._changed_devices: set[str] = set()
        self._udev_is_behind = self._systemd_is_behind = False
        self._sealed: set[str] = set()

    def perform_all(self, steps: Sequence[Action]) -> None:
        handlers: Mapping[type, Callable[[Any], None]] = {
            actions.NoteRemovals: lambda action: state.update_record(lambda r: noted(r, action)),
            actions.RecordLayout: lambda action: state.update_record(lambda r: recorded(r, action, self._node)),
            actions.InitialiseLabels: storage.initialise_labels,
            actions.Create: storage.create,
            actions.Finish: storage.finish,
            actions.Convert: storage.convert,
            actions.Enable: storage.enable,
            actions.Destroy: storage.destroy,
            actions.Format: self._format,
            actions.Unmount: lambda action: mounts.unmount(action.path),
            actions.SetFstabLine: self._set_fstab_line,
            actions.MountAt: self._mount,
            actions.SetOwner: _set_owner,
            actions.SetRule: self._set_rule,
        }
        # An interrupted run may have written fstab without telling systemd.
        self._systemd_is_behind = any(isinstance(action, actions.MountAt) for action in steps)
        for action in steps:
            try:
                handlers.get(type(action), lambda other: self._of_backends[type(other)](other, self._node))(action)
            except (NodeError, OSError) as error:
                raise NodeError(f"Could not {action.describe()}: {error}") from error
            self._report(action)
        self._catch_up()

    def _catch_up(self) -> None:
        if self._udev_is_behind:
            udev.replay(sorted(self._changed_devices))
        if self._systemd_is_behind:
            fstab.tell_systemd()
        self._changed_devices.clear()
        self._udev_is_behind = self._systemd_is_behind = False

    def _format(self, action: actions.Format) -> None:
        storage.make_filesystem(action)
        # systemd unmounts a filesystem whose UUID udev hasn't announced.
        self._tell_udev(action.namespace.device)

    def _set_rule(self, action: actions.SetRule) -> None:
        udev.write_rule(action.name, action.rule)
        self._tell_udev(action.device)

    def _tell_udev(self, device: str | None) -> None:
        self._udev_is_behind = True
        self._changed_devices.update([device] if device else [])

    def _set_fstab_line(self, action: actions.SetFstabLine) -> None:
        if action.old_path:
            mounts.release_mount_point(action.old_path)
        if action.line:
            self._seal(action.line.path)
        fstab.write_line(action.name, action.line)
        self._systemd_is_behind = True

    def _seal(self, path: str) -> None:
        if path not in self._sealed and not mounts.seal_mount_point(path):
            self._warn(f"The directory {path} can't be made immutable, so it is writable whenever it isn't mounted.")
        self._sealed.add(path)

    def _mount(self, action: actions.MountAt) -> None:
        self._seal(action.line.path)
        self._catch_up()
        if not mounts.is_mounted(action.line.path):  # an older systemd mounts a new line by itself
            mounts.mount(action.device, action.line)


def _set_owner(action: actions.SetOwner) -> None:
    uid, gid = (-1 if number is None else number for number in (action.uid, action.gid))
    os.chown(action.path, uid, gid)
    if action.permissions is not None:
        os.chmod(action.path, action.permissions)


def noted(record: Record, action: actions.NoteRemovals) -> Record:
    return record._replace(removing=action.removing, adopted=action.adopted)


def recorded(record: Record, action: actions.RecordLayout, node: Node) -> Record:
    """The run's work is done, so the notes on unfinished work go too."""
    released = record.released
    for region in node.regions:
        for namespace in region.namespaces:
            if namespace.uuid:
                start = namespace.start or 0
                released = without_extent(released, region.key, start, start + namespace.size)
    return Record(action.declared, action.regions, action.adopted, released)
