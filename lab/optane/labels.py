"""Namespace labels of version 1.2, for host tests. In a guest, the kernel writes the labels."""

import uuid
from dataclasses import dataclass, replace
from typing import Annotated, List

from .binary import U8, U16, U32, U64, Guid, Structure, fletcher64
from .tables.nfit import PERSISTENT_MEMORY

AREA_BYTES = 128 << 10
_SIGNATURE = b"NAMESPACE_INDEX\0"
_INDEX_BYTES = _LABEL_BYTES = 256
_LABEL_COUNT = (AREA_BYTES - 2 * _INDEX_BYTES) // _LABEL_BYTES


@dataclass(frozen=True)
class _Index(Structure):
    """The area begins with two of these. They say which places hold a label."""

    signature: Annotated[bytes, "16s"] = _SIGNATURE
    flags: Annotated[bytes, "3s"] = b""
    label_size_code: U8 = 1  # 256 bytes
    sequence: U32 = 0
    own_offset: U64 = 0
    own_size: U64 = _INDEX_BYTES
    other_offset: U64 = 0
    labels_offset: U64 = 2 * _INDEX_BYTES
    label_count: U32 = _LABEL_COUNT
    major: U16 = 1
    minor: U16 = 2
    checksum: U64 = 0
    free_bits: Annotated[bytes, "184s"] = b""


@dataclass(frozen=True)
class Label(Structure):
    """One module's part of a namespace."""

    uuid: Guid
    name: Annotated[bytes, "64s"]
    flags: U32 = 0
    module_count: U16 = 0
    position: U16 = 0
    iset_id: U64 = 0
    sector_size: U64 = 512
    address: U64 = 0
    size: U64 = 0
    place: U32 = 0
    reserved: U32 = 0
    kind: Guid = PERSISTENT_MEMORY
    abstraction: Guid = b""
    reserved_end: Annotated[bytes, "88s"] = b""
    checksum: U64 = 0


def new_uuid(name: str, iset_id: int, address: int) -> bytes:
    """The same each time, so that a test can be repeated byte for byte."""
    return uuid.uuid5(uuid.NAMESPACE_OID, f"{name} {iset_id} {address}").bytes


def parse(area: bytes) -> List[Label]:
    """The labels in use. Both indexes agree, as ipmctl and `pack` write them."""
    index = _Index.unpack(area)
    if index.signature != _SIGNATURE:
        return []
    free = int.from_bytes(index.free_bits, "little")
    places = [place for place in range(index.label_count) if not free >> place & 1]
    return [Label.unpack(area, index.labels_offset + place * _LABEL_BYTES) for place in places]


def pack(*labels: Label) -> bytes:
    free_bits = ((1 << _LABEL_COUNT) - (1 << len(labels))).to_bytes(184, "little")
    indexes = [
        _Index(sequence=1, own_offset=0, other_offset=_INDEX_BYTES, free_bits=free_bits),
        _Index(sequence=2, own_offset=_INDEX_BYTES, other_offset=0, free_bits=free_bits),
    ]
    placed = [replace(label, place=place, checksum=0) for place, label in enumerate(labels)]
    parts = [replace(index, checksum=fletcher64(index.pack())).pack() for index in indexes]
    parts += [replace(label, checksum=fletcher64(label.pack())).pack() for label in placed]
    return b"".join(parts)
