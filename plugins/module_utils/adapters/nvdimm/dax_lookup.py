"""Finds a devdax by the UUID of its info block. It reads only sysfs, so it works while a boot is finding the memory."""

from __future__ import annotations

import os
import re

from ...base.files import list_directory, read_attribute
from ..memory.memory_blocks import DAX_CLASS, DAX_DEVICES

_ND_DEVICES = "/sys/bus/nd/devices"
_DAX_NAME = re.compile(r"dax\d+\.\d+")
_SECTOR = 512


def device_with(uuid: str) -> str | None:
    """Such as dax0.0."""
    holder = _holder_with(uuid)
    names = [*list_directory(holder), *list_directory(f"{holder}/dax")] if holder else []
    return next(filter(_DAX_NAME.fullmatch, names), None)


def is_ready(uuid: str) -> bool:
    """Until a driver has taken the device, udev may still load one, which would get in daxctl's way."""
    dev = device_with(uuid)
    return bool(dev) and (os.path.exists(f"{DAX_DEVICES}/{dev}/driver") or os.path.exists(f"{DAX_CLASS}/{dev}"))


def has_media_errors(uuid: str) -> bool:
    holder = _holder_with(uuid)
    if not holder:
        return False
    region = os.path.dirname(os.path.realpath(holder))
    start = _number(f"{holder}/resource") - _number(f"{region}/resource")
    end = start + _number(f"{holder}/size")
    errors = re.findall(r"(?m)^(\d+) (\d+)$", read_attribute(f"{region}/badblocks") or "")
    return any(int(first) * _SECTOR < end and start < (int(first) + int(count)) * _SECTOR for first, count in errors)


def _holder_with(uuid: str) -> str | None:
    """None also if a copy has the same UUID, since either could be the one that holds data."""
    holders = [f"{_ND_DEVICES}/{name}" for name in list_directory(_ND_DEVICES) if _DAX_NAME.fullmatch(name)]
    found = [holder for holder in holders if read_attribute(f"{holder}/uuid") == uuid]
    return found[0] if len(found) == 1 else None


def _number(path: str) -> int:
    return int(read_attribute(path) or "0", 0)
