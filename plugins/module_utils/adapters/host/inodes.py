"""What holding a file keeps busy, from what the kernel already knows of it."""

from __future__ import annotations

import ctypes
import os
import stat
import struct
from functools import lru_cache
from typing import Any, NamedTuple

from ...model.node import Mount

_AT_FDCWD, _AT_NO_AUTOMOUNT, _AT_STATX_DONT_SYNC, _STATX_TYPE, _STATX_BTIME = -100, 0x800, 0x4000, 0x1, 0x800
_STATX = struct.Struct("=28xH98x4I112x")  # the mode; the major and minor of the device, then of the filesystem
_BIRTH = struct.Struct("=I76xqI44x2I112x")  # which fields are filled; the time; the filesystem's major and minor


class Held(NamedTuple):
    kind: str  # a block or char device, or the filesystem that an ordinary file is in
    number: str  # major:minor


def held_through(path: str) -> Held | None:
    """None if there is no such file. Unlike stat, this doesn't ask an NFS server or a FUSE program."""
    # stat is for a C library without statx, and for a seccomp filter that forbids it.
    status = _cached_status(path, _STATX_TYPE, _STATX) or _fresh_status(path)
    if status is None:
        return None
    mode, major, minor, filesystem_major, filesystem_minor = status
    if stat.S_ISBLK(mode) or stat.S_ISCHR(mode):
        return Held("block" if stat.S_ISBLK(mode) else "char", f"{major}:{minor}")
    return Held("filesystem", f"{filesystem_major}:{filesystem_minor}")


def birth_of(mount: Mount) -> float | None:
    """When its top directory was made. This tells a new filesystem from an old one that had the same UUID."""
    filled, seconds, nanoseconds, major, minor = _cached_status(mount.path, _STATX_BTIME, _BIRTH) or (0,) * 5
    is_known = filled & _STATX_BTIME and f"{major}:{minor}" == mount.device_number
    return seconds + nanoseconds / 1e9 if is_known else None


def _cached_status(path: str, wanted: int, fields: struct.Struct) -> tuple[int, ...] | None:
    status, statx = ctypes.create_string_buffer(fields.size), _find_statx()
    flags = _AT_NO_AUTOMOUNT | _AT_STATX_DONT_SYNC
    if statx and statx(_AT_FDCWD, os.fsencode(path), flags, wanted, status) == 0:
        return fields.unpack(status.raw)
    return None


@lru_cache(maxsize=None)
def _find_statx() -> Any:
    return getattr(ctypes.CDLL(None), "statx", None)


def _fresh_status(path: str) -> tuple[int, ...] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    device, filesystem = status.st_rdev, status.st_dev
    return status.st_mode, os.major(device), os.minor(device), os.major(filesystem), os.minor(filesystem)
