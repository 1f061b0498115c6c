"""The dax device of a ram region, as a devdax: its link, its users and its contents."""

from __future__ import annotations

import mmap
import os

from ...adapters.host.usage import Usage
from ...adapters.mounts import mounts
from ...base.files import list_directory
from ...base.units import MIB
from ...model.cxl import LINK_DIRECTORY
from ...model.node import Namespace

_PIECE = 8 * MIB


def users_of(dev: str) -> tuple[str, ...]:
    return Usage(mounts.read()).add_to(Namespace(dev, "devdax", 0, 0, device=f"/dev/{dev}")).users


def set_link(name: str | None, dev: str) -> None:
    """Gives the device one link or, given None, none. Its own name changes between boots."""
    for old in list_directory(LINK_DIRECTORY):
        if old == name or os.path.realpath(f"{LINK_DIRECTORY}/{old}") == f"/dev/{dev}":
            os.unlink(f"{LINK_DIRECTORY}/{old}")
    if name:
        os.makedirs(LINK_DIRECTORY, exist_ok=True)
        os.symlink(f"/dev/{dev}", f"{LINK_DIRECTORY}/{name}")


def zero(dev: str, size: int) -> None:
    """It has no write call, so it is mapped."""
    zeros = bytes(_PIECE)
    descriptor = os.open(f"/dev/{dev}", os.O_RDWR)
    try:
        with mmap.mmap(descriptor, size) as contents:
            for offset in range(0, size, _PIECE):
                contents.write(zeros[: size - offset])
    finally:
        os.close(descriptor)
