"""ACPI's table of CXL windows (CEDT). It alone says how a window picks the host bridge for an address."""

from __future__ import annotations

import struct
from typing import Iterator

TABLE = "/sys/firmware/acpi/tables/CEDT"
_FIRST_ENTRY = 36
_ENTRY = struct.Struct("<BxH")  # type, length
_WINDOW = struct.Struct("<8xQ9xB")  # address, arithmetic
_WINDOW_TYPE, _MODULO = 1, 0


def read_xor_windows() -> frozenset[int]:
    """Their addresses. Only root can read the table, or any window's address."""
    try:
        with open(TABLE, "rb") as table:
            return frozenset(_xor_windows(table.read()))
    except OSError:
        return frozenset()


def _xor_windows(table: bytes) -> Iterator[int]:
    for kind, entry in _entries(table):
        if kind == _WINDOW_TYPE and len(entry) >= _WINDOW.size:
            address, arithmetic = _WINDOW.unpack_from(entry)
            if arithmetic != _MODULO:
                yield address


def _entries(table: bytes) -> Iterator[tuple[int, bytes]]:
    at = _FIRST_ENTRY
    while at + _ENTRY.size <= len(table):
        kind, length = _ENTRY.unpack_from(table, at)
        if length < _ENTRY.size:
            return
        yield kind, table[at : at + length]
        at += length
