"""The one engine that goes over every byte of a device, to look for data or to zero it."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Callable, Iterator, Sequence

from ..adapters.block.devices import Device, Stretch, pieces
from ..base.threads import map_in_threads
from ..base.units import MIB, SMALL_PAGE

PIECE = 512 * MIB  # what one thread does in one round
_ROUND_SECONDS = 1800
_MOST_SEARCHES = 256  # for the bad pages within a stretch; a dead region would otherwise take days


class Scan:
    """A pass over one device that stops at the first thing that isn't zero."""

    most_threads = 16

    def __init__(self, device: Device, start: int = 0, ignored: Sequence[tuple[int, int]] = ()) -> None:
        self.device, self.position, self._ignored = device, start, ignored
        self.not_zero: list[Stretch] = []

    @property
    def is_over(self) -> bool:
        return self.position >= self.device.size or bool(self.not_zero)

    def do_piece(self, start: int, end: int) -> list[Stretch]:
        first = next(self.device.scan(start, end, self._ignored), None)
        return [first] if first else []

    def note_piece(self, end: int, not_zero: list[Stretch]) -> None:
        if not self.not_zero:
            self.not_zero = not_zero
            self.position = self.position if not_zero else end


class Zeroing(Scan):
    """A pass that reads first, so that it spares the media's wear. `not_zero` is what it could not make zero."""

    most_threads = 4  # Optane gets slower with more writers
    _searches = 0

    @property
    def is_over(self) -> bool:
        return self.position >= self.device.size

    def do_piece(self, start: int, end: int) -> list[Stretch]:
        left = [rest for found in self.device.scan(start, end) for rest in self._overwrite(found)]
        self.device.flush()
        return left

    def note_piece(self, end: int, not_zero: list[Stretch]) -> None:
        self.not_zero += not_zero
        self.position = end

    def _overwrite(self, found: Stretch) -> list[Stretch]:
        """Also what can't be read: a write clears a media error."""
        if not self._write_and_read_back(found.start, found.end):
            return []
        self._searches += 1
        if self._searches > _MOST_SEARCHES:
            return [found]
        return [
            rest for page in pieces(found.start, found.end, SMALL_PAGE) for rest in self._write_and_read_back(*page)
        ]

    def _write_and_read_back(self, start: int, end: int) -> list[Stretch]:
        with suppress(OSError):
            self.device.zero(start, end - start)
        return list(self.device.scan(start, end))


def rounds(passes: Sequence[Scan]) -> Iterator[None]:
    """Does the next few pieces of each pass, side by side, and yields. No thread is at work in between."""
    while going := [each for each in passes if not each.is_over]:
        threads = min(going[0].most_threads, max(os.cpu_count() or 1, len(going)))
        span = max(1, threads // len(going)) * PIECE
        work = [
            (each, start, end)
            for each in going
            for start, end in pieces(each.position, min(each.position + span, each.device.size), PIECE)
        ]
        results = map_in_threads(lambda piece: piece[0].do_piece(*piece[1:]), work, threads, _ROUND_SECONDS)
        for (each, _start, end), not_zero in zip(work, results):
            each.note_piece(end, not_zero)
        yield


def is_zero(device: Device, advance: Callable[[int], None] = lambda _position: None) -> bool:
    scan = Scan(device)
    for _round in rounds([scan]):
        advance(scan.position)
    return not scan.not_zero


def zero(device: Device, advance: Callable[[int], None] = lambda _position: None) -> list[tuple[int, int]]:
    """Returns the (offset, length) ranges that still aren't zero."""
    zeroing = Zeroing(device)
    for _round in rounds([zeroing]):
        advance(zeroing.position)
    ranges: list[tuple[int, int]] = []
    for left in zeroing.not_zero:
        start = ranges.pop()[0] if ranges and sum(ranges[-1]) == left.start else left.start
        ranges.append((start, left.end - start))
    return ranges
