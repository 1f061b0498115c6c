"""Installing pmem-validate or pmem-bench on a node, from what the lookup pmem_program gives."""

from __future__ import annotations

import base64
import hashlib
import os

from ..base.atomic import replace_file
from ..base.errors import NodeError


def is_installed(path: str, sha256: str) -> bool:
    try:
        with open(path, "rb") as program:
            return hashlib.sha256(program.read()).hexdigest() == sha256 and os.access(path, os.X_OK)
    except OSError:
        return False


def install(path: str, sha256: str, content: str) -> None:
    """Atomically, since a timer or a scheduler may start the program at any moment. `content` is base64."""
    program = base64.b64decode(content)
    if hashlib.sha256(program).hexdigest() != sha256:
        raise NodeError(f"What was sent for {path} doesn't match its checksum. Run again.")
    try:
        replace_file(path, program, mode=0o755)
    except OSError as error:
        raise NodeError(f"{path} can't be installed: {error.strerror}.") from error
