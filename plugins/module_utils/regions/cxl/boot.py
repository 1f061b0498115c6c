"""The boot job `cxl`: assembles each stored region once all its devices are there, and never a part of one."""

from __future__ import annotations

import time
from typing import Any, Callable, ContextManager, Sequence

from ...adapters.boot import jobs
from ...base.errors import NodeError
from ...contracts.cxl import from_json, to_json
from ...layout.declared import SYSTEM_RAM
from ...model.cxl import Assembly, Cxl, describe_geometry
from . import assembling, geometry, picture, placement, sysfs, wishes

Locked = Callable[[float], ContextManager[None]]  # takes the node's lock, for that many seconds at most
_LOCK_SECONDS = 30


def start(stored: Any, wait: int, locked: Locked) -> list[str]:
    """Returns what it could not do."""
    try:
        waiting = list(from_json(stored))
    except ValueError as error:
        return [f"The stored CXL regions can't be read: {error}."]
    began = time.monotonic()
    problems: list[str] = []
    while waiting:
        assembly = _next(waiting, sysfs.read(), time.monotonic() - began, wait)
        if not assembly:
            time.sleep(assembling.POLL_SECONDS)
            continue
        waiting.remove(assembly)
        try:
            with locked(_LOCK_SECONDS):
                _bring_up(assembly)
        except (NodeError, OSError) as error:
            problems.append(f"The CXL region {assembly.name} is not set up. {error}")
    return problems


def stop(locked: Locked) -> None:
    """Forgets each region that somebody has rebuilt by hand, or the next boot would scramble its new data."""
    with locked(_LOCK_SECONDS):
        cxl = assembling.read()
        stored = from_json(jobs.read_wishes().get("cxl"))
        kept = [assembly for assembly in stored if not _is_rebuilt(assembly, cxl)]
        if len(kept) < len(stored):
            jobs.write_wishes("cxl", to_json(kept))


def _is_rebuilt(assembly: Assembly, cxl: Cxl) -> bool:
    """Only another granularity, over labels that state none, would go unnoticed by the next boot."""
    running = cxl.region_of(assembly)
    if assembly.type != "pmem" or not running or running.maker == "firmware":
        return False
    if geometry.is_same_interleave(assembly.serials, assembly.granularity, running.granularity):
        return False
    with_labels = picture.with_label_areas(cxl, assembly.serials)
    held = geometry.holdings(with_labels, placement.devices_of(cxl, assembly.serials))
    return bool(held.fitting) and not held.stamps


def _next(waiting: Sequence[Assembly], cxl: Cxl, waited: float, wait: int) -> Assembly | None:
    """At first in their order, which gives each the same address at every boot.

    Then a region that is ready goes ahead, so that a missing device doesn't make other regions' mounts time out.
    """
    if waited >= wait:
        return waiting[0]
    for position, assembly in enumerate(waiting if waited >= wait / 3 else waiting[:1]):
        earlier = {serial for other in waiting[:position] for serial in other.serials}
        if _is_ready(assembly, cxl) and (earlier.isdisjoint(assembly.serials) or waited >= wait / 2):
            return assembly
    return None


def _is_ready(assembly: Assembly, cxl: Cxl) -> bool:
    running = cxl.region_of(assembly)
    if running:
        return running.enabled
    devices = placement.devices_of(cxl, assembly.serials)
    if len(devices) < len(assembly.serials) or list(
        placement.unusable_devices(cxl, assembly.name, assembly.type, devices)
    ):
        return False
    return bool(placement.windows_for(cxl, assembly.type, devices))


def _bring_up(assembly: Assembly) -> None:
    running = assembling.read().region_of(assembly)
    if not running:
        assembling.assemble(assembly)
    elif not wishes.is_as_declared(running, wishes.entry_of(assembly)):
        has = describe_geometry(running.serials, running.granularity)
        raise NodeError(f"Firmware or somebody else has made {running.dev} from {has}. Don't write to it.")
    elif assembly.type == "ram" and _may_set_mode(assembly, running.dax):
        assembling.set_mode(assembly)


def _may_set_mode(assembly: Assembly, dax: str | None) -> bool:
    """The unit can also be started by hand, long after somebody has begun to use the region as a devdax."""
    if assembly.mode != SYSTEM_RAM:
        return True
    if assembly.movable is None:  # firmware gives it to the kernel as ordinary RAM
        return False
    if dax and assembling.dax_device_of(assembly).is_devdax:
        raise NodeError(f"{dax} is a devdax, and may hold data. Run site.yml.")
    return True
