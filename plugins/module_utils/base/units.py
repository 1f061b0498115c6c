"""Sizes and times."""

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


def describe_progress(done: int | str, total: int | str, seconds_left: float) -> str:
    minutes = round(seconds_left / 60)
    if seconds_left < 100:
        left = f"{seconds_left:.0f} s"
    else:
        left = f"{minutes} min" if minutes < 100 else f"{minutes // 60} h {minutes % 60} min"
    return f"{done} of {total} done, about {left} left"
