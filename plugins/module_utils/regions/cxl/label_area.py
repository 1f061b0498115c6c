"""A device's label area, read as the kernel reads it: two index blocks, then slots with one label each. Pure."""

from __future__ import annotations

import struct
from typing import Callable, Iterable, NamedTuple

from ...base.units import round_up
from ...model.cxl import Label, LabelArea
from ...model.identity import format_uuid

SMALLEST = 1280  # what the CXL specification asks of a device with persistent capacity
NOTE_BYTES = 128
_SIGNATURE = b"NAMESPACE_INDEX\0"
_INDEX = struct.Struct("<19xBIQQQQIHHQ")
_LABEL = struct.Struct("<16s64sIHHQQQQI")
_ABSTRACTION = slice(144, 160)  # fsdax, devdax or sector; zeros for raw
_SLOTS_READ_AT_ONCE = 32  # the kernel takes the lowest free slot, so few devices use any beyond these


class _Index(NamedTuple):
    sequence: int
    slot_size: int
    first_slot_at: int
    slots: int
    used: tuple[int, ...]


def parse(size: int, read: Callable[[int, int], bytes]) -> LabelArea:
    """`read` takes an offset and a length. The mailbox is slow, so only what matters is read."""
    head = read(0, min(size, 2 * _index_size(size, 128) + _SLOTS_READ_AT_ONCE * 256))
    index = _current_index(head, size)
    if not index:
        return LabelArea()

    def slot(number: int) -> bytes:
        start = index.first_slot_at + number * index.slot_size
        end = start + index.slot_size
        return head[start:end] if end <= len(head) else read(start, index.slot_size)

    labels = tuple(_label(slot(number), number) for number in index.used)
    last = index.slots - 1
    if not labels or last in index.used:
        return LabelArea(labels)
    return LabelArea(labels, slot(last)[:NOTE_BYTES], index.first_slot_at + last * index.slot_size)


def cookie_of(members: Iterable[tuple[int, int]]) -> int:
    """What the kernel puts into a region's labels, from each device's start and serial number, in order."""
    return _fletcher64(b"".join(struct.pack("<QQ", start, serial) for start, serial in members))


def _fletcher64(content: bytes) -> int:
    low = high = 0
    for (word,) in struct.iter_unpack("<I", content):
        low = (low + word) & 0xFFFFFFFF
        high = (high + low) & 0xFFFFFFFF
    return high << 32 | low


def _index_size(area_size: int, slot_size: int) -> int:
    def for_slots(slots: int) -> int:
        return round_up(_INDEX.size + (slots + 7) // 8, 256)

    return for_slots((area_size - 2 * for_slots(area_size // slot_size)) // slot_size)


def _current_index(head: bytes, area_size: int) -> _Index | None:
    for slot_size in (128, 256):
        first, second = (_index(head, area_size, slot_size, number) for number in (0, 1))
        if first and second:
            # The sequence numbers go round: 1, 2, 3, 1.
            return second if second.sequence in (first.sequence, first.sequence % 3 + 1) else first
        if first or second:
            return first or second
    return None


def _index(head: bytes, area_size: int, slot_size: int, number: int) -> _Index | None:
    size = _index_size(area_size, slot_size)
    block = head[number * size : (number + 1) * size]
    if len(block) < size or not block.startswith(_SIGNATURE):
        return None
    shift, sequence, own, _size, _other, first_slot_at, slots, major, minor, checksum = _INDEX.unpack_from(block)
    is_intact = checksum == _fletcher64(block[: _INDEX.size - 8] + bytes(8) + block[_INDEX.size :])
    stated_slot_size = 128 << shift if (major, minor) >= (1, 2) else 128
    fits = (own, first_slot_at) == (number * size, 2 * size) and first_slot_at + slots * slot_size <= area_size
    if not (is_intact and fits and sequence & 3 and stated_slot_size == slot_size):
        return None
    free = int.from_bytes(block[_INDEX.size :], "little")
    used = ~free & ((1 << slots) - 1)
    numbers = tuple(slot for slot in range(used.bit_length()) if used >> slot & 1)
    return _Index(sequence & 3, slot_size, first_slot_at, slots, numbers)


def _label(content: bytes, slot: int) -> Label:
    """A label that is damaged, or of another format, still stands for somebody's data. It fits no region."""
    uuid, name, _flags, ways, position, cookie, _sector, start, size, stated_slot = _LABEL.unpack_from(content)
    is_short = len(content) < 256  # version 1.1 has no checksum
    is_intact = is_short or content[-8:] == struct.pack("<Q", _fletcher64(content[:-8] + bytes(8)))
    if stated_slot != slot or not is_intact:
        return Label(format_uuid(uuid), "", position=0, ways=0, cookie=0, start=0, size=0)
    text = name.partition(b"\0")[0].decode("utf-8", "replace")
    return Label(format_uuid(uuid), text, position, ways, cookie, start, size, any(content[_ABSTRACTION]))
