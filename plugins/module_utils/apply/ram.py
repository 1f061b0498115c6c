"""Carries out the steps that make a namespace system RAM, and take it back. The gate has admitted each of them."""

from __future__ import annotations

import os
from typing import Any, Callable, Mapping

from ..adapters.boot import jobs
from ..adapters.memory import memory_blocks, system_ram
from ..base.errors import NodeError
from ..contracts.boot import ram_from_json, ram_to_json
from ..model.boot import RamWish, RamWishes
from ..model.identity import lasting_id
from ..model.node import Namespace, Region
from ..planner.ram.ram_actions import BringOnline, LeaveRam, MakeRam, RestorePolicy, SetDemotion, SetRamAtBoot
from . import boot_jobs, evidence


def set_at_boot(action: SetRamAtBoot) -> None:
    if action.wishes.has_work:
        boot_jobs.store("ram", ram_to_json(action.wishes), action.wait)
    else:
        boot_jobs.remove("ram", kept_wishes=ram_to_json(action.wishes))


def make_ram(action: MakeRam) -> None:
    """The note that it holds pages comes before the first page. No boot makes it RAM until it has been RAM."""
    namespace, before = action.namespace, _stored()
    wish = RamWish(action.name, lasting_id(action.region, namespace), namespace.info_uuid or "", action.movable)
    _write(before.with_wish(wish._replace(at_boot=False)))
    try:
        system_ram.bring_online(_dev(namespace), action.movable)
    except (NodeError, OSError):
        if not memory_blocks.read_device(_dev(namespace)).is_ram:
            _write(before)
        else:
            set_at_boot(SetRamAtBoot(before.with_wish(wish), action.wait))  # a reboot puts it in the right zone
        raise
    evidence.end(namespace)
    set_at_boot(SetRamAtBoot(before.with_wish(wish), action.wait))


def bring_online(action: BringOnline) -> None:
    system_ram.bring_online(_dev(action.namespace), action.movable)


def leave(action: LeaveRam) -> None:
    system_ram.release(_dev(action.namespace))


def forget(region: Region, namespace: Namespace) -> None:
    """Once every page of it is zero."""
    _write(_stored().without(lasting_id(region, namespace)))


def _dev(namespace: Namespace) -> str:
    return os.path.basename(namespace.device or namespace.dev)


def _stored() -> RamWishes:
    return ram_from_json(jobs.read_wishes().get("ram"))


def _write(wishes: RamWishes) -> None:
    jobs.write_wishes("ram", ram_to_json(wishes))


HANDLERS: Mapping[type, Callable[[Any], None]] = {
    SetRamAtBoot: set_at_boot,
    MakeRam: make_ram,
    BringOnline: bring_online,
    LeaveRam: leave,
    SetDemotion: lambda action: system_ram.set_demotion(action.enabled),
    RestorePolicy: lambda _action: system_ram.restore_policy(),
}
