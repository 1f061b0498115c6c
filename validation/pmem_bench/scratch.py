"""The files and devices that measurements work on. Commands inherit their descriptors."""

from __future__ import annotations

import os
from typing import Callable, NamedTuple, Sequence

from ...plugins.module_utils.base import commands
from ...plugins.module_utils.base.errors import NodeError
from ...plugins.module_utils.base.units import HUGE_PAGE
from ...plugins.module_utils.model.node import Namespace
from . import probe
from .points import EMPTY, FILLED, WorkerGroup
from .probe import Share
from .workspaces import DEVDAX, DRAM, RAM, Workspace, open_scratch_file


class _Held(NamedTuple):
    shares: list[Share]
    filled_length: int = 0


class Scratch:
    """Holds one set of files on each workspace at a time, so that the benchmark stays within the workspace's room."""

    def __init__(
        self, admit: Callable[[Sequence[Namespace]], None], before_overwriting: Callable[[Workspace], None]
    ) -> None:
        self._admit, self._before_overwriting = admit, before_overwriting
        self._held: dict[str, _Held] = {}

    def provide(self, group: WorkerGroup, contents: str) -> list[Share]:
        workspace = group.workspace
        if workspace.kind in (DRAM, RAM):
            return [Share(None)] * len(group.cpus)
        if workspace.namespace:
            # Before every measurement: a full run takes hours, and an application may have started since.
            self._admit([workspace.namespace])
        held = self._held.get(workspace.path)
        if held and contents == FILLED and (len(held.shares), held.filled_length) == (len(group.cpus), group.length):
            return held.shares
        self._release(workspace.path)
        if workspace.kind != DEVDAX:
            self._release_neighbours(workspace.path)
        self._held[workspace.path] = _Held([])
        shares = self._held[workspace.path].shares
        if workspace.kind == DEVDAX:
            device = _inherited(os.open(workspace.path, os.O_RDWR))
            shares += [Share(device, index * group.length) for index in range(len(group.cpus))]
            self._before_overwriting(workspace)
        else:
            _add_files(shares, workspace, len(group.cpus), 0 if contents == EMPTY else group.length)
        if contents == FILLED:
            _fill(group, shares)
            self._held[workspace.path] = _Held(shares, group.length)
        return shares

    def close(self) -> None:
        for path in list(self._held):
            self._release(path)

    def _release_neighbours(self, directory: str) -> None:
        """Two directories on one filesystem were each given half of the same free space."""
        filesystem = os.stat(directory).st_dev
        for path, held in list(self._held.items()):
            if any(descriptor and os.fstat(descriptor).st_dev == filesystem for descriptor, _offset in held.shares):
                self._release(path)

    def _release(self, path: str) -> None:
        for descriptor in {share.descriptor for share in self._held.pop(path, _Held([])).shares}:
            if descriptor is not None:
                commands.inherited_descriptors.remove(descriptor)
                os.close(descriptor)


def _inherited(descriptor: int) -> int:
    commands.inherited_descriptors.append(descriptor)
    return descriptor


def _add_files(shares: list[Share], workspace: Workspace, count: int, length: int) -> None:
    for _file in range(count):
        descriptor = _inherited(open_scratch_file(workspace.path, workspace.namespace))
        shares.append(Share(descriptor))
        if length:
            os.posix_fallocate(descriptor, 0, length)


def _fill(group: WorkerGroup, shares: list[Share]) -> None:
    """A read of space that was never written measures the kernel's page of zeros."""
    method = "stream" if group.workspace.kind == DEVDAX else "pwrite"
    seconds = probe.time_limit(0, len(shares) * group.length)
    filled = probe.load(group, shares, HUGE_PAGE, seconds, ("--method", method, "--once"))
    if filled["operations"] * HUGE_PAGE != len(shares) * group.length:
        raise NodeError(f"the working set was not filled within {seconds:.0f} s")
    for descriptor, _offset in shares:
        if descriptor is not None and group.workspace.kind != DEVDAX:
            os.fsync(descriptor)
