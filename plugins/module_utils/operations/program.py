"""Installing pmem-validate or pmem-bench on a node, from what the lookup pmem_program gives."""

from __future__ import annotations

import base64
import hashlib
import io
import os
import zipfile
import zlib

from ..base.atomic import replace_file
from ..base.errors import NodeError


def is_installed(path: str, sha256: str) -> bool:
    try:
        with open(path, "rb") as program:
            return _matches(program.read(), sha256) and os.access(path, os.X_OK)
    except OSError:
        return False


def install(path: str, sha256: str, content: str) -> None:
    """Atomically, since a timer or a scheduler may start the program at any moment. `content` is base64."""
    program = base64.b64decode(content)
    if not _matches(program, sha256):
        raise NodeError(f"What was sent for {path} doesn't match its checksum. Run again.")
    try:
        replace_file(path, program, mode=0o755)
    except OSError as error:
        raise NodeError(f"{path} can't be installed: {error.strerror}.") from error


def _matches(program: bytes, sha256: str) -> bool:
    """The checksum is the file's own, or that of its sources, which validation/sources.py puts in its first lines.

    Another controller builds other bytes from the same sources, and its program is as good.
    """
    if program.startswith(f"#!/usr/bin/env python3\n# sources {sha256}\n".encode()):
        return _is_undamaged(program)
    return hashlib.sha256(program).hexdigest() == sha256


def _is_undamaged(program: bytes) -> bool:
    try:
        with zipfile.ZipFile(io.BytesIO(program)) as archive:
            return archive.testzip() is None and "__main__.py" in archive.namelist()
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError):
        return False
