"""CXL devices: their media, how a region interleaves them, and their label areas. It knows nothing of daxready."""

import struct
import uuid
from dataclasses import dataclass, field
from typing import NamedTuple

from support.formats import GIB, KIB
from support.media import Media, Run

AREA, SLOT, SLOTS = 16 * KIB, 256, 62
_MOST_CHUNKS = 32  # a longer run shows as one piece


class StoredLabel(NamedTuple):
    uuid: str
    name: str
    position: int
    ways: int
    cookie: int
    start: int
    size: int
    has_mode: bool = True


@dataclass(eq=False)
class Card:
    serial: int
    pmem: int = 16 * GIB
    ram: int = 0
    bridge: str = "port1"
    media: Media = field(default_factory=Media)  # the volatile capacity, then the persistent
    labels: list = field(default_factory=list)
    spare: dict = field(default_factory=dict)  # offset -> what somebody wrote into the label area
    is_present: bool = True
    arrives_at: float = 0  # seconds into a boot
    health: object = None  # as `cxl list` prints it
    number: int = 0  # of memN and nmemN

    def label_area(self):
        area = bytearray(AREA)
        for offset, content in self.spare.items():
            area[offset : offset + len(content)] = content
        if self.labels:
            area[:SLOT] = _index(0, sequence=1, used=0)
            area[SLOT : 2 * SLOT] = _index(1, sequence=2, used=len(self.labels))
        for slot, label in enumerate(self.labels):
            area[(2 + slot) * SLOT : (3 + slot) * SLOT] = _label(label, slot)
        return bytes(area)


def checksum(content):
    words = struct.unpack(f"<{len(content) // 4}I", content)
    weighted = sum(word * (len(words) - position) for position, word in enumerate(words))
    return weighted % (1 << 32) << 32 | sum(words) % (1 << 32)


def cookie(cards):
    return checksum(b"".join(struct.pack("<2Q", card.ram, card.serial) for card in cards))


def _index(number, sequence, used):
    head = b"NAMESPACE_INDEX\0\0\0\0\1" + struct.pack(
        "<I4Q", sequence, number * SLOT, SLOT, (1 - number) * SLOT, 2 * SLOT
    )
    head += struct.pack("<I2H", SLOTS, 1, 2)
    free = ((1 << SLOTS) - (1 << used)).to_bytes(SLOT - 72, "little")
    return head + struct.pack("<Q", checksum(head + bytes(8) + free)) + free


def _label(label, slot):
    numbers = (0, label.ways, label.position, label.cookie, 512, label.start, label.size, slot)
    content = uuid.UUID(label.uuid).bytes + label.name.encode().ljust(64, b"\0") + struct.pack("<I2H4QI", *numbers)
    content = (content.ljust(144, b"\0") + b"\xba" * 16 * label.has_mode).ljust(SLOT - 8, b"\0")
    return content + struct.pack("<Q", checksum(content + bytes(8)))


class Interleaved:
    """A region's bytes, dealt to its cards in chunks. It stands in for Media, and stores nothing itself."""

    def __init__(self, cards, granularity, starts, on_write=lambda view: None):
        self.cards, self.granularity, self.starts, self.on_write = cards, granularity, starts, on_write

    @property
    def runs(self):
        return [run for card in self.cards for run in card.media.runs]

    def locate(self, offset):
        """The card that holds a byte, and where."""
        position = offset // self.granularity % len(self.cards)
        return self.cards[position], self._on_card(position, offset)

    def _on_card(self, position, offset):
        """Where the first of this card's bytes lies that is at the offset or after it."""
        stripes, rest = divmod(offset, self.granularity * len(self.cards))
        within = min(max(rest - position * self.granularity, 0), self.granularity)
        return self.starts[position] + stripes * self.granularity + within

    def _in_region(self, position, on_card):
        stripes, within = divmod(on_card - self.starts[position], self.granularity)
        return (stripes * len(self.cards) + position) * self.granularity + within

    def at(self, offset):
        card, place = self.locate(offset)
        return card.media.at(place)

    def within(self, start, end):
        pieces = []
        for position, card in enumerate(self.cards):
            first, last = self._on_card(position, start), self._on_card(position, end)
            for run in card.media.within(first, last) if first < last else ():
                pieces += self._pieces(position, run)
        joined = []
        for piece in sorted(pieces, key=lambda piece: piece.start):
            if joined and joined[-1].content == piece.content and joined[-1].end >= piece.start:
                joined[-1] = joined[-1]._replace(end=max(joined[-1].end, piece.end))
            else:
                joined.append(piece)
        return joined

    def _pieces(self, position, run):
        size = self.granularity
        cuts = range(run.start // size * size + size, run.end, size)
        edges = [run.start, *(cuts if len(cuts) < _MOST_CHUNKS else ()), run.end]
        return [
            Run(self._in_region(position, start), self._in_region(position, end - 1) + 1, run.content)
            for start, end in zip(edges, edges[1:])
        ]

    def write(self, start, length, content):
        self.on_write(self)
        overwritten = self.within(start, start + length)
        for position, card in enumerate(self.cards):
            first, last = self._on_card(position, start), self._on_card(position, start + length)
            if first < last:
                card.media.write(first, last - first, content)
        return overwritten
