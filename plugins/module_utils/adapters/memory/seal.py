"""The seal says on the media that nobody has had a namespace as a devdax since it was RAM.

It lies in the device's first page, which the kernel leaves out of the RAM unless a memory block begins there. Unlike
the UUID, it can be changed while somebody uses the devdax. All of this needs the driver device_dax.
"""

from __future__ import annotations

from ...base.units import SMALL_PAGE
from ...model.ram import DaxDevice
from ..block import devices
from . import memory_blocks

SEAL = b"daxready: this is system RAM, and holds no data.".ljust(SMALL_PAGE, b".")  # an on-media format


def put_on(dev: str) -> None:
    device = memory_blocks.read_device(dev)
    if _has_room(device):
        _write(device, 0, SEAL)


def is_broken(dev: str) -> bool:
    device = memory_blocks.read_device(dev)
    return _has_room(device) and _first_page(device) != SEAL


def extents(dev: str) -> list[tuple[int, int]]:
    """Where an intact seal begins and ends. It is nobody's data."""
    device = memory_blocks.read_device(dev)
    return [(0, len(SEAL))] if device.is_devdax and _has_room(device) and _first_page(device) == SEAL else []


def break_open(dev: str, length: int = 1) -> None:
    """Zeroes its last bytes: few, where a program may be about to write too."""
    for _start, end in extents(dev):
        _write(memory_blocks.read_device(dev), end - length, bytes(length))


def _has_room(device: DaxDevice) -> bool:
    block_size = memory_blocks.block_size()
    return bool(device.address and block_size and device.address % block_size)


def _first_page(device: DaxDevice) -> bytes:
    with devices.open_dax(f"/dev/{device.dev}", device.size) as opened:
        return opened.guarded(lambda: bytes(opened.read(0, len(SEAL))))


def _write(device: DaxDevice, offset: int, content: bytes) -> None:
    with devices.open_dax(f"/dev/{device.dev}", device.size, writable=True) as opened:
        opened.guarded(lambda: opened.write(offset, content))
