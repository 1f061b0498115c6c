"""The files and devices that measurements work on. Commands inherit their descriptors."""

from __future__ import annotations

import os
from typing import NamedTuple

from ...plugins.module_utils.base import commands
from ...plugins.module_utils.base.errors import NodeError
from . import probe
from .points import EMPTY, FILLED, Crew
from .probe import Share
from .targets import DEVDAX, DRAM, HUGE_PAGE, Target, open_scratch_file, require_unused


class _Held(NamedTuple):
    shares: list[Share]
    filled_length: int = 0


class Scratch:
    """Holds one set of files on each target at a time, so that the benchmark stays within the target's room."""

    def __init__(self) -> None:
        self._held: dict[str, _Held] = {}

    def provide(self, crew: Crew, contents: str) -> list[Share]:
        target = crew.target
        if target.kind == DRAM:
            return [Share(None)] * len(crew.cpus)
        if target.kind == DEVDAX and target.namespace:
            # Before every measurement: a full run takes hours, and an application may have started since.
            require_unused(target.namespace)
        held = self._held.get(target.path)
        if held and contents == FILLED and (len(held.shares), held.filled_length) == (len(crew.cpus), crew.length):
            return held.shares
        self._release(target.path)
        self._held[target.path] = _Held([])
        shares = self._held[target.path].shares
        if target.kind == DEVDAX:
            device = _inherited(os.open(target.path, os.O_RDWR))
            shares += [Share(device, index * crew.length) for index in range(len(crew.cpus))]
        else:
            _add_files(shares, target, len(crew.cpus), 0 if contents == EMPTY else crew.length)
        if contents == FILLED:
            _fill(crew, shares)
            self._held[target.path] = _Held(shares, crew.length)
        return shares

    def close(self) -> None:
        for path in list(self._held):
            self._release(path)

    def _release(self, path: str) -> None:
        for descriptor in {share.descriptor for share in self._held.pop(path, _Held([])).shares}:
            if descriptor is not None:
                commands.inherited_descriptors.remove(descriptor)
                os.close(descriptor)


def _inherited(descriptor: int) -> int:
    commands.inherited_descriptors.append(descriptor)
    return descriptor


def _add_files(shares: list[Share], target: Target, count: int, length: int) -> None:
    for _ in range(count):
        descriptor = _inherited(open_scratch_file(target.path, target.namespace))
        shares.append(Share(descriptor))
        if length:
            os.posix_fallocate(descriptor, 0, length)


def _fill(crew: Crew, shares: list[Share]) -> None:
    """A read of space that was never written measures the kernel's page of zeros."""
    method = "stream" if crew.target.kind == DEVDAX else "pwrite"
    seconds = probe.time_limit(0, len(shares) * crew.length)
    filled = probe.load(crew, shares, HUGE_PAGE, seconds, ("--method", method, "--once"))
    if filled["operations"] * HUGE_PAGE != len(shares) * crew.length:
        raise NodeError(f"the working set was not filled within {seconds:.0f} s")
    for descriptor, _ in shares:
        if descriptor is not None and crew.target.kind != DEVDAX:
            os.fsync(descriptor)
