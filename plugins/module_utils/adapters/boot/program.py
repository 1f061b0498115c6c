"""The program that daxready's units run. It is made on the node, from the sources that Ansible has sent there."""

from __future__ import annotations

import io
import os
import posixpath
import re
import sys
import zipfile
from typing import Iterator

from ...base.atomic import remove_file, replace_file
from ...model.paths import BOOT_PROGRAM

_ENTRY = "operations/boot/command"
_PACKAGE = "daxready"
_MAIN = f"import sys\n\nfrom {_PACKAGE}.operations.boot.command import main\n\nsys.exit(main(sys.argv[1:]))\n"
_ROOT = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
_NOT_AT_BOOT = re.compile(r"regions/\w+/(planning|answering|performing)")  # a back end imports these on demand
_IMPORT = re.compile(r"^ *from (\.+)([\w.]*) import (\([^)]*\)|[^#\n]*)", re.MULTILINE)


def build() -> bytes:
    """A zip file that Python can run. The same sources give the same bytes."""
    sources = _imported_by(_ENTRY)
    members = {f"{_PACKAGE}/{module}.py": source for module, source in sources.items()}
    for module in sources:
        parents = [_PACKAGE, *module.split("/")[:-1]]
        members.update({"/".join([*parents[: depth + 1], "__init__.py"]): b"" for depth in range(len(parents))})
    members["__main__.py"] = _MAIN.encode()
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as written:
        for name in sorted(members):
            written.writestr(zipfile.ZipInfo(name), members[name])
    return f"#!{_interpreter()} -I\n".encode() + archive.getvalue()


def is_current() -> bool:
    try:
        with open(BOOT_PROGRAM, "rb") as installed:
            return installed.read() == build() and os.access(BOOT_PROGRAM, os.X_OK)
    except OSError:
        return False


def install() -> None:
    if not is_current():
        replace_file(BOOT_PROGRAM, build(), mode=0o755)


def remove() -> None:
    if os.path.exists(BOOT_PROGRAM):
        remove_file(BOOT_PROGRAM)


def _interpreter() -> str:
    """/usr/bin/python3 outlasts an upgrade, and its target doesn't. A virtual environment may not be mounted yet."""
    return sys.executable if sys.prefix == sys.base_prefix else os.path.realpath(sys.executable)


def _imported_by(entry: str) -> dict[str, bytes]:
    sources: dict[str, bytes] = {}
    tried: set[str] = set()
    waiting = {entry}
    while waiting:
        module = waiting.pop()
        tried.add(module)
        source = None if _NOT_AT_BOOT.fullmatch(module) else _source_of(module)
        if source is not None:
            sources[module] = source
            waiting |= set(_possible_imports(module, source.decode())) - tried
    return sources


def _source_of(module: str) -> bytes | None:
    """Through the loader, which reads from a directory and from Ansible's zip file alike."""
    try:
        return bytes(__spec__.loader.get_data(f"{_ROOT}/{module}.py"))  # type: ignore[union-attr]
    except OSError:
        return None


def _possible_imports(module: str, source: str) -> Iterator[str]:
    """In `from .a import b`, either a or a.b is the module."""
    for dots, dotted, names in _IMPORT.findall(source):
        base = posixpath.normpath(posixpath.join(module, *[".."] * len(dots), *dotted.split(".")))
        yield base
        yield from (posixpath.normpath(f"{base}/{name}") for name in re.findall(r"\w+", names))
