"""What each program is built from, and whether a built one is current.

Ansible runs this anew for every host, so it imports little, and leaves pathlib's slow search alone.
"""

from __future__ import annotations

import hashlib
import os
from pathlib import Path
from typing import Iterator, Mapping, NamedTuple

ROOT = Path(__file__).resolve().parent.parent


class Files(NamedTuple):
    directory: str  # searched with its subdirectories
    endings: tuple[str, ...] = ("",)


class Program(NamedTuple):
    package: str
    data: Files  # what it reads from its archive

    @property
    def entry(self) -> str:
        return f"validation.{self.package}.cli"


PROGRAMS = {
    "pmem-validate": Program("pmem_validate", Files("validation/bats")),
    "pmem-bench": Program("pmem_bench", Files("templates/fio")),
}
PROBE_SOURCES = Files("validation/probe", (".c", ".h"))
LAUNCHER = "validation/launcher.py"


def fingerprint_of(name: str) -> str:
    """Of all that the program could import, which is quicker to find than what it does import."""
    program = PROGRAMS[name]
    packages = ("plugins/module_utils", "validation/common", f"validation/{program.package}")
    files = read(*(Files(package, (".py",)) for package in packages), program.data, PROBE_SOURCES)
    files.update({path: _content(path) for path in (LAUNCHER, "validation/build.py", "validation/sources.py")})
    return digest(files)


def heading(fingerprint: str) -> bytes:
    """A program's first lines. Not the archive's comment, with which Python 3.6 could not even start the launcher."""
    return f"#!/usr/bin/env python3\n# sources {fingerprint}\n".encode()


def is_built_from(fingerprint: str, program: Path) -> bool:
    """By content, since unpacking a tarball or checking out resets the times."""
    wanted = heading(fingerprint)
    try:
        with open(program, "rb") as file:
            return file.read(len(wanted)) == wanted
    except OSError:
        return False


def read(*wanted: Files) -> dict[str, bytes]:
    """By their paths within the collection."""
    paths = [path for files in wanted for path in _paths_in(files.directory) if path.endswith(files.endings)]
    return {path: _content(path) for path in sorted(paths)}


def digest(files: Mapping[str, bytes]) -> str:
    checksum = hashlib.sha256()
    for name, content in files.items():
        checksum.update(f"{name} {len(content)}\n".encode() + content)
    return checksum.hexdigest()


def _paths_in(directory: str) -> Iterator[str]:
    """Without what an editor, a file manager or Python leaves behind, which differs between controllers."""
    with os.scandir(f"{ROOT}/{directory}") as entries:
        for entry in entries:
            if entry.name.startswith(".") or entry.name.endswith("~") or entry.name == "__pycache__":
                continue
            if entry.is_dir():
                yield from _paths_in(f"{directory}/{entry.name}")
            else:
                yield f"{directory}/{entry.name}"


def _content(path: str) -> bytes:
    with open(f"{ROOT}/{path}", "rb", buffering=0) as file:
        return file.read()
