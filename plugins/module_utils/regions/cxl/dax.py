"""The dax device of a ram region, as a devdax: its link and its users."""

from __future__ import annotations

import os

from ...adapters.boot import jobs
from ...adapters.host.usage import Usage
from ...adapters.memory import memory_blocks, system_ram
from ...adapters.mounts import mounts
from ...base.errors import NodeError
from ...base.files import list_directory
from ...contracts.cxl import from_json, to_json
from ...model.cxl import LINK_DIRECTORY
from ...model.node import Namespace
from .actions import HandOver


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


def note_old_pages(name: str, has_old_pages: bool) -> None:
    stored = from_json(jobs.read_settings().get("cxl"))
    noted = [each._replace(has_old_pages=has_old_pages) if each.name == name else each for each in stored]
    jobs.write_settings("cxl", to_json(noted))


def hand_over(action: HandOver) -> None:
    dev = str(action.dev)
    if memory_blocks.read_device(dev).is_ram:
        raise NodeError(f"somebody has made {dev} system RAM. Run site.yml.")
    system_ram.take_back(dev)  # it may lack its driver
    note_old_pages(action.assembly.name, False)
    set_link(action.assembly.name, dev)
