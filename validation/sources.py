"""What the program is built from."""

from __future__ import annotations

import hashlib
import os
from pathlib import Path
from typing import Iterator, Mapping

ROOT = Path(__file__).resolve().parent.parent
PROBE = "validation/probe"
_DIRECTORIES = ("plugins/module_utils", "templates/fio", "validation")


def read(*directories: str) -> dict[str, bytes]:
    """By their paths within the collection. Without an argument, all of them."""
    paths = [path for directory in directories or _DIRECTORIES for path in _paths_in(directory)]
    return {path: (ROOT / path).read_bytes() for path in sorted(paths)}


def fingerprint() -> str:
    return digest(read())


def digest(files: Mapping[str, bytes]) -> str:
    checksum = hashlib.sha256()
    for name, content in files.items():
        checksum.update(f"{name} {len(content)}\n".encode() + content)
    return checksum.hexdigest()


def _paths_in(directory: str) -> Iterator[str]:
    """Without what an editor, a file manager or Python leaves behind, which differs between controllers."""
    with os.scandir(ROOT / directory) as entries:
        for entry in entries:
            if entry.name.startswith(".") or entry.name.endswith("~") or entry.name == "__pycache__":
                continue
            if entry.is_dir():
                yield from _paths_in(f"{directory}/{entry.name}")
            else:
                yield f"{directory}/{entry.name}"
