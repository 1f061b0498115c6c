"""Reads namespaces to their ends, side by side, and stops on each at the first byte that isn't zero."""

from __future__ import annotations

import os
import time
from contextlib import ExitStack
from typing import Mapping, NamedTuple, Sequence

from ..adapters.block import devices, mkfs_footprint
from ..adapters.memory import seal
from ..base.errors import NodeError, Paused
from ..model.identity import filesystem_uuid
from ..model.node import Namespace
from ..model.questions import FullRead
from . import evidence, sweep


class ReadLimits(NamedTuple):
    pause_after: float | None = None  # seconds, after which Paused is raised so that progress can be shown
    resumes: bool = False  # this call goes on with the reading that the last one paused
    may_count: bool = True  # check mode doesn't turn on the kernel's counting


class Outcome(NamedTuple):
    first_data: int | None = None
    readable: bool = True

    @property
    def is_zero(self) -> bool:
        return self.readable and self.first_data is None


def read_to_end(namespaces: Mapping[FullRead, Namespace], limits: ReadLimits) -> dict[FullRead, Outcome]:
    """Goes on from where the evidence ends, and adds to it."""
    started = time.monotonic()
    with ExitStack() as stack:
        begun = {
            read: _begin(stack, namespace, read, evidence.begin_reading(namespace, read, limits.may_count))
            for read, namespace in namespaces.items()
        }
        scans = {read: scan for read, scan in begun.items() if scan}
        for _round in sweep.rounds(list(scans.values())):
            for read, scan in scans.items():
                evidence.note_zero_until(namespaces[read], scan.position)
            left = sum(scan.device.size - scan.position for scan in scans.values() if not scan.is_over)
            if left and limits.pause_after is not None and time.monotonic() - started >= limits.pause_after:
                total = sum(scan.device.size for scan in scans.values())
                raise Paused("reading every byte, to be sure that there is no data", total - left, total)
    return {read: _outcome(scan) for read, scan in begun.items()}


def is_zero_now(namespace: Namespace, read: FullRead) -> bool:
    """From the start, whatever the evidence."""
    with ExitStack() as stack:
        scan = _begin(stack, namespace, read, 0)
        list(sweep.rounds([scan] if scan else []))
    return _outcome(scan).is_zero


def _begin(stack: ExitStack, namespace: Namespace, read: FullRead, start: int) -> sweep.Scan | None:
    """None if it can't be opened, or is no longer the device that was listed."""
    path = str(namespace.device)
    try:
        device = stack.enter_context(
            devices.open_dax(path, namespace.usable) if namespace.mode == "devdax" else devices.open_block(path)
        )
    except OSError:
        return None
    if namespace.volumes and device.size != namespace.volumes[0].size:
        return None
    ignored: Sequence[tuple[int, int]] = seal.extents(os.path.basename(path)) if namespace.mode == "devdax" else ()
    if read.apart_from_mkfs and start < device.size:
        try:
            ignored = mkfs_footprint.read(read.apart_from_mkfs, path, device.size, filesystem_uuid(str(namespace.uuid)))
        except (NodeError, OSError):
            ignored = ()  # then the debris counts as data, and the operator is asked
    return sweep.Scan(device, start, ignored)


def _outcome(scan: sweep.Scan | None) -> Outcome:
    if scan and not scan.not_zero:
        return Outcome()
    first_data = scan.not_zero[0].first_data if scan else None
    return Outcome(first_data, readable=first_data is not None)
