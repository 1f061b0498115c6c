"""A region's bytes. Only what isn't zero is stored, as runs that remember what wrote them."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple


class Run(NamedTuple):
    start: int
    end: int
    content: object


class Media:
    def __init__(self):
        self.runs = []  # in order, and never overlapping
        self._starts = []

    def __bool__(self):
        return bool(self.runs)

    def within(self, start, end):
        """The runs that reach into a range, cut to it."""
        first, last = self._span(start, end)
        return [Run(max(run.start, start), min(run.end, end), run.content) for run in self.runs[first:last]]

    def at(self, offset):
        """What wrote the byte at an offset; None if it is zero."""
        first, last = self._span(offset, offset + 1)
        return self.runs[first].content if first < last else None

    def write(self, start, length, content):
        """Content None writes zeros. Returns what was overwritten."""
        end = start + length
        first, last = self._span(start, end)
        if first == last and content is None:
            return []
        overwritten = self.within(start, end)
        replacement = [] if content is None else [Run(start, end, content)]
        if overwritten and self.runs[first].start < start:
            replacement.insert(0, self.runs[first]._replace(end=start))
        if overwritten and self.runs[last - 1].end > end:
            replacement.append(self.runs[last - 1]._replace(start=end))
        self.runs[first:last] = replacement
        self._starts[first:last] = [run.start for run in replacement]
        return overwritten

    def _span(self, start, end):
        first = bisect_right(self._starts, start)
        if first and self.runs[first - 1].end > start:
            first -= 1
        return first, bisect_left(self._starts, end)
