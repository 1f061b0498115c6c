"""Reading and atomically replacing small text files."""

from __future__ import annotations

import os
from contextlib import suppress

from .commands import NodeError

BOOT_ID = "/proc/sys/kernel/random/boot_id"


def read_attribute(path: str) -> str | None:
    """A sysfs or procfs value; None if it is absent or can't be read."""
    try:
        with open(path, "rb") as attribute:
            return os.fsdecode(attribute.read()).strip()
    except OSError:
        return None


def list_directory(path: str) -> list[str]:
    try:
        return sorted(os.listdir(path))
    except OSError:
        return []


def read_text(path: str) -> str:
    """A file's text, such that writing it back gives the same bytes. Empty if there is no file."""
    try:
        with open(path, "rb") as file:
            return file.read().decode("utf-8", "surrogateescape")
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise NodeError(f"{path} can't be read: {error.strerror}") from error


def replace_text(path: str, text: str) -> None:
    """Leave the old file or the new one after any crash, with the old one's owner, mode and SELinux label."""
    path = os.path.realpath(path)
    directory, name = os.path.split(path)
    temporary = os.path.join(directory, f".{name}.daxready")
    os.makedirs(directory, mode=0o755, exist_ok=True)
    with open(temporary, "wb") as file:
        file.write(text.encode("utf-8", "surrogateescape"))
        file.flush()
        _copy_attributes(path, file.fileno())
        os.fsync(file.fileno())
    os.replace(temporary, path)
    sync_path(directory)


def sync_path(path: str) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _copy_attributes(path: str, descriptor: int) -> None:
    try:
        old = os.stat(path)
    except FileNotFoundError:
        os.fchmod(descriptor, 0o644)
        return
    os.fchown(descriptor, old.st_uid, old.st_gid)
    os.fchmod(descriptor, old.st_mode & 0o7777)
    with suppress(OSError):  # not every filesystem has extended attributes
        for name in os.listxattr(path):
            os.setxattr(descriptor, name, os.getxattr(path, name))
