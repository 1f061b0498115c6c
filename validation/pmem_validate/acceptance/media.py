"""A pattern's way to the media and back, through the probe.

The top of a mount may be an application's directory, and this runs as root. So a file is made without a name, is
reached only through descriptors, and is known by its inode: nothing else under its name is read or removed.
"""

from __future__ import annotations

import fcntl
import os
import stat
from contextlib import ExitStack, contextmanager, suppress
from typing import Callable, Iterator, NamedTuple, Sequence, TypeVar

from ....plugins.module_utils.base.units import HUGE_PAGE
from ....plugins.module_utils.contracts.checks import Result
from ....plugins.module_utils.model.node import Mount, Namespace
from .. import probe
from ..geometry import top_of
from ..jobs import as_result, within

T = TypeVar("T")
_FS_IOC_GETVERSION = 0x80087601


class ProbedMedia(NamedTuple):
    mounts: Sequence[Mount]
    seconds: float

    def attempt(self, work: Callable[[], T], title: str) -> T | Result:
        try:
            return within(self.seconds, work)
        except OSError as error:
            return probe.explain("use the scratch file", error.errno, title).result
        except Exception as error:
            return as_result(error)

    def read_device(self, namespace: Namespace, length: int) -> bytes:
        """A devdax has no read(), and a bad block in a mapping would kill this process."""
        with open(os.memfd_create("pattern"), "r+b") as copy:
            place = str(namespace.device), namespace.align or HUGE_PAGE
            probe.measure(self.seconds, "copy-out", *place, length, _path_of(copy.fileno()))
            return copy.read()

    def write_device(self, namespace: Namespace, content: bytes) -> None:
        _stream_in(str(namespace.device), namespace.align or HUGE_PAGE, content, self.seconds)

    def new_file(self, mount: Mount, length: int, cleanup: ExitStack) -> _NamelessFile:
        top = cleanup.enter_context(top_of(mount, self.mounts))
        file = os.open(".", os.O_TMPFILE | os.O_RDWR, 0o600, dir_fd=top)
        cleanup.callback(os.close, file)
        os.posix_fallocate(file, 0, length)
        return _NamelessFile(top, file, _id_of(file), self.seconds)

    def read_file(self, mount: Mount, name: str, file_id: str, length: int) -> bytes | None:
        with top_of(mount, self.mounts) as top, _own_file(top, name, file_id) as file:
            return None if file is None else os.pread(file, length, 0)

    def remove_file(self, mount: Mount, name: str, file_id: str) -> bool:
        with top_of(mount, self.mounts) as top, _own_file(top, name, file_id) as file:
            if file is not None:
                os.unlink(name, dir_fd=top)
                os.fsync(top)
            return file is not None


class _NamelessFile(NamedTuple):
    top: int
    descriptor: int
    id: str
    seconds: float

    def store(self, name: str, content: bytes) -> None:
        os.link(_path_of(self.descriptor), name, dst_dir_fd=self.top, follow_symlinks=True)
        os.fsync(self.top)  # syncs only the name: the test is whether the data survives a power cut without a sync
        _stream_in(_path_of(self.descriptor), 0, content, self.seconds)


def _stream_in(path: str, align: int, content: bytes, seconds: float) -> None:
    """With streaming stores and a fence, as an application would."""
    with open(os.memfd_create("pattern"), "r+b") as source:
        source.write(content)
        source.flush()
        probe.measure(seconds, "stream-in", path, align, len(content), _path_of(source.fileno()))


def _path_of(descriptor: int) -> str:
    """A path by which the probe opens the very file that this process has open."""
    return f"/proc/{os.readlink('/proc/self')}/fd/{descriptor}"


@contextmanager
def _own_file(top: int, name: str, file_id: str) -> Iterator[int | None]:
    """O_PATH opens nothing behind the name: no link's target, no pipe and no device."""
    with ExitStack() as cleanup:
        own = None
        with suppress(FileNotFoundError):
            entry = os.open(name, os.O_PATH | os.O_NOFOLLOW, dir_fd=top)
            cleanup.callback(os.close, entry)
            if stat.S_ISREG(os.fstat(entry).st_mode):
                file = os.open(_path_of(entry), os.O_RDONLY | os.O_NONBLOCK)
                cleanup.callback(os.close, file)
                own = file if _id_of(file) == file_id else None
        yield own


def _id_of(file: int) -> str:
    """A filesystem soon gives a removed file's inode number to a new file, but with another generation."""
    generation = b""
    with suppress(OSError):
        generation = fcntl.ioctl(file, _FS_IOC_GETVERSION, bytes(8))
    return f"{os.fstat(file).st_ino}:{generation.hex()}"
