"""Kinds of module, and firmware versions as numbers."""

from __future__ import annotations

import re

# By the ID of the module's controller, which ACPI calls the subsystem device.
OPTANE_KINDS = {0x097A: "optane-100", 0x097B: "optane-200", 0x097C: "optane-300"}
OTHER_KIND = r"[0-9a-f]{4}-[0-9a-f]{4}"  # the vendor's ID and the device's


def number_of(version: str) -> tuple[int, ...] | None:
    """ipmctl's 01.02.00.5446 has four parts. ndctl's version is one number, shown in hexadecimal."""
    if re.fullmatch(r"0[xX][0-9a-fA-F]{1,16}", version):
        return (int(version, 16),)
    if re.fullmatch(r"[0-9]{1,20}(\.[0-9]{1,20}){0,7}", version):
        return tuple(int(part) for part in version.split("."))
    return None


def is_older(version: str, other: str) -> bool | None:
    """None if they can't be compared. Only the vendor knows which single number stands for which dotted version."""
    first, second = number_of(version), number_of(other)
    if not first or not second or (len(first) == 1) != (len(second) == 1):
        return None
    missing = len(second) - len(first)
    return first + (0,) * missing < second
