"""Binary sizes."""

from __future__ import annotations

KIB = 1 << 10
MIB = 1 << 20
GIB = 1 << 30
TIB = 1 << 40
SMALL_PAGE = 4 * KIB
HUGE_PAGE = 2 * MIB
_UNITS = (("TiB", TIB), ("GiB", GIB), ("MiB", MIB), ("KiB", KIB))


def round_down(size: int, unit: int) -> int:
    return size // unit * unit


def round_up(size: int, unit: int) -> int:
    return -(-size // unit) * unit


def format_size(size: int) -> str:
    """For reading: at most two decimals."""
    name, unit = next(((name, unit) for name, unit in _UNITS if size >= unit), ("B", 1))
    return f"{size / unit:.2f}".rstrip("0").rstrip(".") + f" {name}"


def exact_size(size: int) -> str:
    """For an inventory: reads back as the same number of bytes."""
    name, unit = next(((name, unit) for name, unit in _UNITS if size % unit == 0), ("B", 1))
    return f"{size // unit}{name}"
