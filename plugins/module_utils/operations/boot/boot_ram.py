"""The boot job `ram`: finds each namespace by its UUID, and brings it online as system RAM."""

from __future__ import annotations

import time
from typing import Any

from ...adapters.boot import jobs
from ...adapters.memory import memory_blocks, system_ram
from ...adapters.nvdimm import dax_lookup
from ...base.errors import NodeError
from ...contracts.boot import ram_from_json, ram_to_json
from ...model.boot import RamWish, RamWishes
from ..locking import locked

_POLL_SECONDS = 0.5
_LOCK_SECONDS = 30


def start(_wishes: Any, wait: int) -> list[str]:
    """The wishes are read again under the node's lock, because a run may have changed them while this job waited."""
    deadline = time.monotonic() + wait
    problems: list[str] = []
    tried: set[RamWish] = set()
    while True:
        with locked("boot", wait + _LOCK_SECONDS):
            wishes = _stored()
            is_late = time.monotonic() >= deadline
            waiting = [wish for wish in wishes.namespaces if wish.at_boot and wish not in tried]
            # Memory that the kernel may use goes first: the movable memory needs some of it.
            for wish in sorted(waiting, key=lambda wish: wish.movable):
                if is_late or dax_lookup.is_ready(wish.uuid):
                    tried.add(wish)
                    problems += _bring_online(wish)
            if tried.issuperset(waiting):
                return problems + _turn_on_demotion(wishes)
        time.sleep(_POLL_SECONDS)


def stop() -> None:
    """Somebody who has taken a namespace back by hand may keep data on it, which the next boot must not destroy."""
    with locked("boot", _LOCK_SECONDS):
        wishes = _stored()
        for wish in wishes.namespaces:
            dev = dax_lookup.device_with(wish.uuid)
            if dev and not memory_blocks.read_device(dev).is_ram:
                wishes = wishes.with_wish(wish._replace(at_boot=False))
        jobs.write_wishes("ram", ram_to_json(wishes))


def _stored() -> RamWishes:
    return ram_from_json(jobs.read_wishes().get("ram"))


def _bring_online(wish: RamWish) -> list[str]:
    dev = dax_lookup.device_with(wish.uuid)
    if not dev:
        return [f"{wish.name} is not system RAM: the node has no devdax with the UUID {wish.uuid}."]
    if not memory_blocks.read_device(dev).is_ram and dax_lookup.has_media_errors(wish.uuid):
        return [f"{wish.name} is not system RAM: it has media errors, which could crash the node. Run repair.yml."]
    try:
        system_ram.bring_online(dev, wish.movable)
    except (NodeError, OSError) as error:
        return [f"{wish.name} could not be brought online as system RAM: {error}"]
    return []


def _turn_on_demotion(wishes: RamWishes) -> list[str]:
    try:
        if wishes.demotion:
            system_ram.set_demotion(True)
    except OSError as error:
        return [f"Demotion could not be turned on: {error.strerror}."]
    return []
