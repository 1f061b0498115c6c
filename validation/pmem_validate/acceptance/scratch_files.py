"""A pattern in a file at the top of a mount.

That directory may be an application's, and this runs as root. So the file is made without a name, is reached only
through descriptors, and is known by its inode: whatever else may stand under its name is neither read nor removed.
"""

from __future__ import annotations

import fcntl
import os
import stat
from contextlib import ExitStack, contextmanager, suppress
from typing import Iterator

from ....plugins.module_utils.base.units import HUGE_PAGE
from ....plugins.module_utils.contracts.checks import Result
from ....plugins.module_utils.model.node import Mount, Node
from ..facts import Facts
from ..geometry import top_of
from ..result import CouldNotRun
from . import pattern
from .notes import Scratch
from .snapshot import find_namespace, mounts_on

_SIZE = HUGE_PAGE
_FS_IOC_GETVERSION = 0x80087601


def name_of(scratch: Scratch) -> str:
    return f".daxready-acceptance-{scratch.seed[:16]}"


class NamelessFile:
    """Until `store` names it, the file vanishes however this process ends."""

    def __init__(self, mount: Mount, node: Node, cleanup: ExitStack) -> None:
        self._top = cleanup.enter_context(top_of(mount, node.mounts))
        self._file = os.open(".", os.O_TMPFILE | os.O_RDWR, 0o600, dir_fd=self._top)
        cleanup.callback(os.close, self._file)
        os.posix_fallocate(self._file, 0, _SIZE)
        self.id = _id_of(self._file)

    def store(self, scratch: Scratch, seconds: float) -> None:
        os.link(pattern.path_of(self._file), name_of(scratch), dst_dir_fd=self._top, follow_symlinks=True)
        os.fsync(self._top)  # syncs only the name: the test is whether the data survives a power cut without a sync
        pattern.stream_in(pattern.path_of(self._file), 0, pattern.from_seed(scratch.seed, _SIZE), seconds)


def judge(scratch: Scratch, facts: Facts) -> Result:
    mount = _own_mount(scratch, facts)
    if not mount:
        raise CouldNotRun(
            "mount-not-back", "its test pattern could not be read", "Mount it, and run acceptance.yml again."
        )
    with top_of(mount, facts.node.mounts) as top, _own_file(scratch, top) as file:
        if file is None:
            return pattern.lost(f"the file with the test pattern, {name_of(scratch)}, is gone")
        return pattern.judge(pattern.from_seed(scratch.seed, _SIZE), os.pread(file, _SIZE + 1, 0))


def clear(scratch: Scratch, facts: Facts) -> None:
    """Raises CouldNotRun or OSError while the file may still be there."""
    removed = [_remove(scratch, mount, facts.node) for mount in mounts_on(scratch.namespace, facts)]
    namespace = find_namespace(scratch.namespace, facts.node)
    is_devdax_now = namespace is not None and namespace.mode == "devdax"
    if not (any(removed) or _own_mount(scratch, facts) or is_devdax_now):
        raise CouldNotRun("mount-not-back", "its filesystem is not mounted", "Mount it.")


def _own_mount(scratch: Scratch, facts: Facts) -> Mount | None:
    return next((mount for mount in mounts_on(scratch.namespace, facts) if mount.path == scratch.title), None)


def _remove(scratch: Scratch, mount: Mount, node: Node) -> bool:
    """The filesystem may be mounted elsewhere now. Only an error at its own mount point is a reason to retry."""
    try:
        with top_of(mount, node.mounts) as top, _own_file(scratch, top) as file:
            if file is None:
                return False
            os.unlink(name_of(scratch), dir_fd=top)
            os.fsync(top)
            return True
    except (OSError, CouldNotRun):
        if mount.path == scratch.title:
            raise
        return False


@contextmanager
def _own_file(scratch: Scratch, top: int) -> Iterator[int | None]:
    """O_PATH opens nothing behind the name: no link's target, no pipe and no device."""
    with ExitStack() as cleanup:
        own = None
        with suppress(FileNotFoundError):
            entry = os.open(name_of(scratch), os.O_PATH | os.O_NOFOLLOW, dir_fd=top)
            cleanup.callback(os.close, entry)
            if stat.S_ISREG(os.fstat(entry).st_mode):
                file = os.open(pattern.path_of(entry), os.O_RDONLY | os.O_NONBLOCK)
                cleanup.callback(os.close, file)
                own = file if _id_of(file) == scratch.file_id else None
        yield own


def _id_of(file: int) -> str:
    """A filesystem soon gives a removed file's inode number to a new file, but with another generation."""
    generation = b""
    with suppress(OSError):
        generation = fcntl.ioctl(file, _FS_IOC_GETVERSION, bytes(8))
    return f"{os.fstat(file).st_ino}:{generation.hex()}"
