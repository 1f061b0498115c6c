"""Writing and removing the report's files on the controller, which may be root in another user's directory."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from pathlib import Path

# The atomic write walks a path with calls that only Linux has, and a controller may be a Mac.
_IS_LINUX = sys.platform == "linux"
if _IS_LINUX:
    from ..module_utils.base import atomic


def write(path: Path, text: str) -> None:
    """A reader sees the old file or the new one. Missing directories are made, and the umask sets the permissions."""
    if _IS_LINUX:
        atomic.replace_file(str(path), text.encode(), mode=0o666 & ~_umask(), durable=False)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".daxready.{os.urandom(8).hex()}")
    try:
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def remove(path: Path) -> None:
    """A file that isn't there is no error."""
    with suppress(FileNotFoundError):
        if _IS_LINUX:
            atomic.remove_file(str(path))
        else:
            path.unlink()


def _umask() -> int:
    umask = os.umask(0o077)
    os.umask(umask)
    return umask
