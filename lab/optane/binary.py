"""Binary structures, declared as dataclasses: little-endian, with no padding between fields."""

import struct
from dataclasses import dataclass, fields
from typing import Annotated, Any, Dict, Iterator, Tuple, Type, TypeVar

U8 = Annotated[int, "B"]
U16 = Annotated[int, "H"]
U32 = Annotated[int, "I"]
U64 = Annotated[int, "Q"]
Guid = Annotated[bytes, "16s"]

S = TypeVar("S", bound="Structure")
_formats: Dict[type, struct.Struct] = {}


@dataclass(frozen=True)
class Structure:
    """A field of N bytes is `Annotated[bytes, "Ns"]`; a shorter value is filled with zeros."""

    @classmethod
    def byte_count(cls) -> int:
        return _format(cls).size

    @classmethod
    def unpack(cls: Type[S], data: bytes, offset: int = 0) -> S:
        return cls(*_format(cls).unpack_from(data, offset))

    def pack(self) -> bytes:
        return _format(type(self)).pack(*vars(self).values())


def _format(kind: Type[Structure]) -> struct.Struct:
    if kind not in _formats:
        types: Any = [field.type for field in fields(kind)]
        _formats[kind] = struct.Struct("<" + "".join(annotated.__metadata__[0] for annotated in types))
    return _formats[kind]


@dataclass(frozen=True)
class TableHeader(Structure):
    signature: Annotated[bytes, "4s"]
    length: U32
    revision: U8
    checksum: U8
    oem: Annotated[bytes, "6s"] = b"DAXRDY"
    oem_table: Annotated[bytes, "8s"] = b"OPTANSIM"
    oem_revision: U32 = 2
    creator: Annotated[bytes, "4s"] = b"SIM "
    creator_revision: U32 = 1


@dataclass(frozen=True)
class RecordHeader(Structure):
    kind: U16
    length: U16


def table(signature: bytes, revision: int, body: bytes) -> bytes:
    """An ACPI table, whose bytes add up to zero."""
    length = TableHeader.byte_count() + len(body)
    total = sum(TableHeader(signature, length, revision, checksum=0).pack() + body)
    return TableHeader(signature, length, revision, checksum=-total & 0xFF).pack() + body


def record(kind: int, body: bytes) -> bytes:
    return RecordHeader(kind, RecordHeader.byte_count() + len(body)).pack() + body


def records(data: bytes) -> Iterator[Tuple[int, bytes]]:
    """The kind and the body of each record."""
    while data:
        header = RecordHeader.unpack(data)
        yield header.kind, data[RecordHeader.byte_count() : header.length]
        data = data[header.length :]


def fletcher64(data: bytes) -> int:
    low = high = 0
    for (word,) in struct.iter_unpack("<I", data):
        low = (low + word) & 0xFFFFFFFF
        high = (high + low) & 0xFFFFFFFF
    return high << 32 | low
