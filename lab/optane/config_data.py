"""A module's configuration area, through which ipmctl and the BIOS talk to each other.

It holds three tables: the current configuration, ipmctl's request (the goal), and the BIOS's answer.
"""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Annotated, Optional, Tuple

from .binary import U8, U16, U32, U64, Structure, TableHeader, record, records, table

_PARTITION_RECORD, _INTERLEAVE_RECORD = 4, 5
_SUCCESS = 1
_ANSWER_FAILED, _PARTITION_OUT_OF_DECODERS, _INTERLEAVE_OUT_OF_DECODERS = 2, 7, 5


class Status(IntEnum):
    VALID = 1
    BROKEN_SET = 3
    NEW = 5
    REVERTED = 6  # the goal failed, and the old configuration is in use
    BAD = 7  # the goal failed, and there is no old configuration


@dataclass(frozen=True)
class _Directory(Structure):
    current_size: U32
    current_offset: U32
    request_size: U32
    request_offset: U32
    answer_size: U32
    answer_offset: U32


@dataclass(frozen=True)
class _CurrentHead(Structure):
    status: U16
    reserved: U16
    volatile_mapped: U64
    persistent_mapped: U64


@dataclass(frozen=True)
class _ExchangeHead(Structure):
    sequence: U32
    status: U8  # only in an answer
    reserved: Annotated[bytes, "7s"] = b""


@dataclass(frozen=True)
class _PartitionChange(Structure):
    status: U32
    persistent_size: U64


@dataclass(frozen=True)
class _InterleaveHead(Structure):
    index: U16
    member_count: U8
    memory_type: U8
    channel_size: U8
    controller_size: U8
    ways: U16
    mirrored: U8
    status: U8
    reserved: Annotated[bytes, "10s"]


@dataclass(frozen=True)
class Member(Structure):
    """One module's part of an interleave set."""

    identity: Annotated[bytes, "9s"]
    location: Annotated[bytes, "23s"]
    offset: U64  # in the module's persistent partition
    size: U64


@dataclass(frozen=True)
class InterleaveSet:
    head: _InterleaveHead
    members: Tuple[Member, ...]

    def pack(self, status: int = _SUCCESS) -> bytes:
        members = b"".join(member.pack() for member in self.members)
        return record(_INTERLEAVE_RECORD, replace(self.head, status=status).pack() + members)


@dataclass(frozen=True)
class Request:
    sequence: int
    persistent_size: int
    sets: Tuple[InterleaveSet, ...]


@dataclass(frozen=True)
class ConfigData:
    """The default is a module from the factory."""

    status: Status = Status.NEW
    sets: Tuple[InterleaveSet, ...] = ()
    request_table: bytes = b""
    answer_table: bytes = b""

    @property
    def pending(self) -> Optional[Request]:
        """The request, until the BIOS has answered it with the same sequence number."""
        if not self.request_table:
            return None
        body = _body(self.request_table)
        sequence = _ExchangeHead.unpack(body).sequence
        if self.answer_table and _ExchangeHead.unpack(_body(self.answer_table)).sequence == sequence:
            return None
        parts = body[_ExchangeHead.byte_count() :]
        partition = _PartitionChange.unpack(dict(records(parts))[_PARTITION_RECORD])
        return Request(sequence, partition.persistent_size, _sets(parts))


def parse(area: bytes) -> ConfigData:
    if TableHeader.unpack(area).signature != b"DMHD":
        return ConfigData()
    places = _Directory.unpack(area, TableHeader.byte_count())
    current = _body(area[places.current_offset : places.current_offset + places.current_size])
    return ConfigData(
        status=Status(_CurrentHead.unpack(current).status) if current else Status.NEW,
        sets=_sets(current[_CurrentHead.byte_count() :]),
        request_table=area[places.request_offset : places.request_offset + places.request_size],
        answer_table=area[places.answer_offset : places.answer_offset + places.answer_size],
    )


def pack(config: ConfigData, revision: int, volatile_mapped: int, persistent_mapped: int) -> bytes:
    head = _CurrentHead(config.status, 0, volatile_mapped, persistent_mapped)
    current = table(b"CCUR", revision, head.pack() + b"".join(interleave.pack() for interleave in config.sets))
    request, answer = config.request_table, config.answer_table
    start = TableHeader.byte_count() + _Directory.byte_count()
    places = _Directory(
        current_size=len(current),
        current_offset=start,
        request_size=len(request),
        request_offset=start + len(current) if request else 0,
        answer_size=len(answer),
        answer_offset=start + len(current) + len(request) if answer else 0,
    )
    return table(b"DMHD", revision, places.pack()) + current + request + answer


def answer_to(request: Request, revision: int, accepted: bool) -> bytes:
    """The request's records again, each with a status. A refusal blames a lack of address decoders."""
    head = _ExchangeHead(request.sequence, _SUCCESS if accepted else _ANSWER_FAILED)
    partition = _PartitionChange(_SUCCESS if accepted else _PARTITION_OUT_OF_DECODERS, request.persistent_size)
    sets = [interleave.pack(_SUCCESS if accepted else _INTERLEAVE_OUT_OF_DECODERS) for interleave in request.sets]
    return table(b"COUT", revision, head.pack() + record(_PARTITION_RECORD, partition.pack()) + b"".join(sets))


def _body(whole_table: bytes) -> bytes:
    return whole_table[TableHeader.byte_count() :]


def _sets(parts: bytes) -> Tuple[InterleaveSet, ...]:
    sets = []
    for kind, body in records(parts):
        if kind == _INTERLEAVE_RECORD:
            offsets = range(_InterleaveHead.byte_count(), len(body), Member.byte_count())
            sets.append(InterleaveSet(_InterleaveHead.unpack(body), tuple(Member.unpack(body, at) for at in offsets)))
    return tuple(sets)
