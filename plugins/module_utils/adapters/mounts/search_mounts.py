"""The read-only mounts, out of other users' sight, through which repair.yml searches an unmounted filesystem."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Sequence

from ...base.files import list_directory
from ...model.paths import is_within
from . import mounts

DIRECTORY = "/run/daxready-search"


def place_for(device: str) -> str:
    return f"{DIRECTORY}/{os.path.basename(device)}"


def read() -> list[str]:
    return [mount.path for mount in mounts.read() if is_within(mount.path, DIRECTORY)]


def mount(device: str, filesystems: Sequence[str]) -> None:
    os.makedirs(DIRECTORY, mode=0o700, exist_ok=True)
    os.makedirs(place_for(device), exist_ok=True)
    mounts.mount(device, place_for(device), ",".join(filesystems), ["ro"])


def remove_all() -> None:
    for path in read():
        mounts.unmount(path)
    names = list_directory(DIRECTORY)
    with suppress(OSError):  # an empty directory in /run harms nothing
        for path in [*map(place_for, names), DIRECTORY] if names else ():
            os.rmdir(path)
