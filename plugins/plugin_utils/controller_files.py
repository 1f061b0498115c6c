"""Writing and removing the report's files on the controller, which may be root in another user's directory."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from ..module_utils.base import atomic


def write(path: Path, text: str) -> None:
    """A reader sees the old file or the new one. Missing directories are made, and the umask sets the permissions."""
    atomic.replace_file(str(path), text.encode(), mode=0o666 & ~_umask(), durable=False)


def remove(path: Path) -> None:
    """A file that isn't there is no error."""
    with suppress(FileNotFoundError):
        atomic.remove_file(str(path))


def _umask() -> int:
    umask = os.umask(0o077)
    os.umask(umask)
    return umask
