"""How a mounted filesystem is laid out, as the kernel tells it. Reading this writes nothing."""

from __future__ import annotations

import fcntl
import os
import struct
from contextlib import suppress
from typing import NamedTuple

from ...plugins.module_utils.base.files import read_attribute
from ...plugins.module_utils.model.node import Mount
from .probe import explain
from .result import CouldNotRun

_FS_IOC_FSGETXATTR, _ATTRIBUTES, _INHERIT_DAX = 0x801C581F, struct.Struct("I24x"), 0x8000
_XFS_IOC_FSGEOMETRY_V1, _XFS_GEOMETRY = 0x80705864, struct.Struct("80xI28x")  # the stripe unit, in blocks


class Geometry(NamedTuple):
    block_size: int = 4096
    free: int = 0
    stripe_unit: int = 0
    inherits_dax: bool = False  # with dax=inode, new files in the root get DAX
    device_has_dax: bool = True


def read(mount: Mount) -> Geometry:
    try:
        root = os.open(mount.path, os.O_RDONLY | os.O_DIRECTORY)
        try:
            return _read(mount, root)
        finally:
            os.close(root)
    except OSError as error:
        raise explain(f"open {mount.path}", error.errno, mount.path) from None


def _read(mount: Mount, root: int) -> Geometry:
    device, space = os.fstat(root).st_dev, os.fstatvfs(root)
    # Measuring whatever else lies at that path could certify the wrong device. btrfs numbers each subvolume anew.
    if f"{os.major(device)}:{os.minor(device)}" != mount.device_number and mount.filesystem != "btrfs":
        remedy = f"Unmount what covers {mount.path}; `findmnt` shows it."
        raise CouldNotRun("mount-hidden", f"another mount hides {mount.source}", remedy)
    if mount.filesystem == "xfs":
        stripe = _ask(root, _XFS_IOC_FSGEOMETRY_V1, _XFS_GEOMETRY)
    else:
        stripe = next((int(option[7:]) for option in mount.options if option.startswith("stripe=")), 0)
    queues = (f"/sys/dev/block/{mount.device_number}/{whole}queue/dax" for whole in ("", "../"))
    return Geometry(
        block_size=space.f_bsize,
        free=space.f_bavail * space.f_frsize,
        stripe_unit=stripe * space.f_bsize,
        inherits_dax=bool(_ask(root, _FS_IOC_FSGETXATTR, _ATTRIBUTES) & _INHERIT_DAX),
        device_has_dax="0" not in map(read_attribute, queues),
    )


def _ask(root: int, request: int, answer: struct.Struct) -> int:
    with suppress(OSError):
        return int(answer.unpack(fcntl.ioctl(root, request, bytes(answer.size)))[0])
    return 0
