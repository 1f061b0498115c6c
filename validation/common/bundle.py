"""The files that travel inside pmem-validate and pmem-bench. From a checkout, the same names lead to its files."""

from __future__ import annotations

import os
import threading
from contextlib import suppress

from ...plugins.module_utils.base.errors import NodeError

_ROOT = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
_PROBE = "build/work/probe"
_MFD_CLOEXEC, _MFD_EXEC = 0x01, 0x10
_FALLBACK_DIRECTORIES = ("/run", "/dev/shm", "/var/tmp", "/tmp", "/var/lib")

_probe_lock = threading.Lock()
_probe_descriptor: int | None = None


def read_bundled(name: str) -> bytes:
    """`name` is relative to the collection, such as templates/fio/common.fio."""
    content: bytes = __spec__.loader.get_data(os.path.join(_ROOT, name))  # type: ignore[union-attr]
    return content


def probe_path() -> str:
    """A path that runs the probe for as long as this process lives. No file has that name, so none is left behind."""
    global _probe_descriptor
    with _probe_lock:
        if _probe_descriptor is None:
            _probe_descriptor = _executable(read_bundled(_PROBE))
    return f"/proc/{os.readlink('/proc/self')}/fd/{_probe_descriptor}"


def _executable(content: bytes) -> int:
    writable = _nameless_file()
    with open(writable, "wb") as file:
        file.write(content)
        # A file that is open for writing can't be run.
        return os.open(f"/proc/self/fd/{writable}", os.O_RDONLY)


def _nameless_file() -> int:
    """In memory, which no noexec mount affects; on a filesystem only where vm.memfd_noexec forbids that."""
    for flags in (_MFD_CLOEXEC | _MFD_EXEC, _MFD_CLOEXEC):  # kernels before 6.3 reject MFD_EXEC
        with suppress(OSError, AttributeError):
            descriptor = os.memfd_create("probe", flags)
            if os.fstat(descriptor).st_mode & 0o100:
                return descriptor
            os.close(descriptor)
    for directory in _FALLBACK_DIRECTORIES:
        with suppress(OSError):
            if not os.statvfs(directory).f_flag & os.ST_NOEXEC:
                return os.open(directory, os.O_TMPFILE | os.O_WRONLY, 0o700)
    raise NodeError(f"the probe is not allowed to run from memory, or from {', '.join(_FALLBACK_DIRECTORIES)}")
