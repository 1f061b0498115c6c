"""Reads namespaces to their ends, side by side, and stops on each at the first byte that isn't zero."""

from __future__ import annotations

import os
import time
from typing import Mapping, NamedTuple, Sequence

from ..adapters.block import blocks, dax_contents, mkfs_footprint
from ..base.errors import NodeError, Paused
from ..base.threads import map_in_threads
from ..base.units import MIB
from ..model.identity import filesystem_uuid
from ..model.node import Namespace, Volume
from ..model.questions import FullRead
from . import evidence

PIECE = 512 * MIB
_PIECE_SECONDS = 600
_MOST_THREADS = 16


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


class _Reading:
    def __init__(self, read: FullRead, namespace: Namespace, position: int) -> None:
        self.read, self.namespace, self.position = read, namespace, position
        whole = namespace.volumes[0] if namespace.volumes else Volume(str(namespace.device), namespace.usable)
        self.device, self.size = whole.device, whole.size
        self.outcome = Outcome()
        self._ignored: Sequence[tuple[int, int]] = ()
        if read.apart_from_mkfs and not self.is_over:
            try:
                uuid = filesystem_uuid(str(namespace.uuid))
                self._ignored = mkfs_footprint.read(read.apart_from_mkfs, self.device, self.size, uuid)
            except (NodeError, OSError):
                self._ignored = ()  # then the debris counts as data, and the operator is asked

    @property
    def is_over(self) -> bool:
        return self.position >= self.size or not self.outcome.is_zero

    def look_at_piece(self, start: int) -> Outcome:
        end = min(start + PIECE, self.size)
        try:
            if self.namespace.mode == "devdax":
                return Outcome(dax_contents.first_data(self.device, self.size, start, end))
            return Outcome(blocks.first_data(self.device, start, end, self._ignored))
        except OSError:
            return Outcome(readable=False)


def read_to_end(namespaces: Mapping[FullRead, Namespace], limits: ReadLimits) -> dict[FullRead, Outcome]:
    """Goes on from where the evidence ends, and adds to it."""
    readings = [_Reading(read, n, evidence.begin_reading(n, read, limits.may_count)) for read, n in namespaces.items()]
    started = time.monotonic()
    while going := [reading for reading in readings if not reading.is_over]:
        _advance(going)
        for reading in going:
            evidence.note_zero_until(reading.namespace, reading.position)
        left = sum(reading.size - reading.position for reading in going if not reading.is_over)
        if left and limits.pause_after is not None and time.monotonic() - started >= limits.pause_after:
            total = sum(reading.size for reading in readings)
            raise Paused("reading every byte, to be sure that there is no data", total - left, total)
    return {reading.read: reading.outcome for reading in readings}


def is_zero_now(namespace: Namespace, read: FullRead) -> bool:
    """From the start, whatever the evidence."""
    reading = _Reading(read, namespace, 0)
    while not reading.is_over:
        _advance([reading])
    return reading.outcome.is_zero


def _advance(readings: Sequence[_Reading]) -> None:
    """One round: the next few pieces of each."""
    threads = min(_MOST_THREADS, max(os.cpu_count() or 1, len(readings)))
    span = max(1, threads // len(readings)) * PIECE
    pieces = [(r, start) for r in readings for start in range(r.position, min(r.position + span, r.size), PIECE)]
    outcomes = map_in_threads(lambda piece: piece[0].look_at_piece(piece[1]), pieces, threads, _PIECE_SECONDS)
    for (reading, start), outcome in zip(pieces, outcomes):
        if reading.outcome.is_zero:
            reading.outcome = outcome
        if reading.outcome.is_zero:
            reading.position = min(start + PIECE, reading.size)
