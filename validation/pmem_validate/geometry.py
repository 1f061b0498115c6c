"""How a mounted filesystem is laid out, as the kernel tells it. Reading this writes nothing."""

from __future__ import annotations

import errno
import fcntl
import os
import struct
from contextlib import ExitStack, contextmanager, suppress
from typing import Iterator, NamedTuple, Sequence

from ...plugins.module_utils.adapters.mounts import paths
from ...plugins.module_utils.base.files import read_attribute
from ...plugins.module_utils.base.quoting import for_shell
from ...plugins.module_utils.model.node import Mount
from .probe import explain
from .result import CouldNotRun

_FS_IOC_FSGETXATTR, _ATTRIBUTES = 0x801C581F, struct.Struct("I24x")
_IMMUTABLE, _INHERIT_DAX = 0x8, 0x8000
_XFS_IOC_FSGEOMETRY_V1, _XFS_GEOMETRY = 0x80705864, struct.Struct("80xI28x")  # the stripe unit, in blocks


class Geometry(NamedTuple):
    block_size: int = 4096
    free: int = 0
    stripe_unit: int = 0
    inherits_dax: bool = False  # with dax=inode, new files in the root get DAX
    device_has_dax: bool = True
    is_device_read_only: bool = False
    is_immutable: bool = False  # no file can be made in the root
    has_free_inodes: bool = True
    recorded_errors: int = 0  # ext4 counts them until e2fsck has run


def read(mount: Mount, mount_table: Sequence[Mount]) -> Geometry:
    """Raises CouldNotRun for a filesystem that is hidden or has shut down."""
    try:
        with top_of(mount, mount_table) as root:
            _require_alive(root)
            return _read(mount, root)
    except OSError as error:
        if error.errno == errno.EIO:
            summary = "the filesystem has shut down, and answers with I/O errors"
            raise CouldNotRun("filesystem-dead", summary, "Follow the remedy of the check layout.") from None
        raise explain(f"open {mount.path}", error.errno, mount.path) from None


@contextmanager
def top_of(mount: Mount, mount_table: Sequence[Mount]) -> Iterator[int]:
    """Opens the mount's top directory, and never whatever else lies at its path. Raises CouldNotRun or OSError."""
    # By the table first: what covers it may be a network mount that never answers.
    cover = paths.mount_holding(mount.path, mount_table)
    is_covered = cover is not None and cover.device_number != mount.device_number
    if is_covered and paths.may_hang(cover):
        raise _hidden(mount, cover)
    with ExitStack() as cleanup:
        try:
            top = os.open(mount.path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            cleanup.callback(os.close, top)
            device = os.fstat(top).st_dev
        except OSError:
            if is_covered:
                raise _hidden(mount, cover) from None
            raise
        # btrfs numbers each subvolume anew, so only the mount table can tell.
        is_btrfs_on_top = mount.filesystem == "btrfs" and not is_covered
        if f"{os.major(device)}:{os.minor(device)}" != mount.device_number and not is_btrfs_on_top:
            raise _hidden(mount, cover)
        yield top


def _hidden(mount: Mount, cover: Mount | None) -> CouldNotRun:
    if cover is None or cover.device_number == mount.device_number:
        return CouldNotRun("mount-hidden", f"another mount hides {mount.source}", f"Unmount what covers {mount.path}.")
    summary = f"{mount.source} is hidden by {cover.source}, mounted over {cover.path}"
    return CouldNotRun("mount-hidden", summary, f"Run `umount {for_shell(cover.path)}`.")


def _require_alive(root: int) -> None:
    """After a shutdown, ext4 still opens and describes its root. Both it and XFS then refuse to read an attribute."""
    try:
        os.getxattr(root, "user.pmem-validate")
    except OSError as error:
        if error.errno == errno.EIO:
            raise


def _read(mount: Mount, root: int) -> Geometry:
    space, flags = os.fstatvfs(root), _ask(root, _FS_IOC_FSGETXATTR, _ATTRIBUTES)
    device = f"/sys/dev/block/{mount.device_number}"
    errors = read_attribute(f"/sys/fs/ext4/{os.path.basename(os.path.realpath(device))}/errors_count")
    if mount.filesystem == "xfs":
        stripe = _ask(root, _XFS_IOC_FSGEOMETRY_V1, _XFS_GEOMETRY)
    else:
        stripe = next((int(option[7:]) for option in mount.options if option.startswith("stripe=")), 0)
    queues = (f"{device}/{whole}queue/dax" for whole in ("", "../"))
    return Geometry(
        block_size=space.f_bsize,
        free=space.f_bavail * space.f_frsize,
        stripe_unit=stripe * space.f_bsize,
        inherits_dax=bool(flags & _INHERIT_DAX),
        device_has_dax="0" not in map(read_attribute, queues),
        is_device_read_only=read_attribute(f"{device}/ro") == "1",
        is_immutable=bool(flags & _IMMUTABLE),
        has_free_inodes=bool(space.f_favail or not space.f_files),
        recorded_errors=int(errors or 0),
    )


def _ask(root: int, request: int, answer: struct.Struct) -> int:
    with suppress(OSError):
        return int(answer.unpack(fcntl.ioctl(root, request, bytes(answer.size)))[0])
    return 0
