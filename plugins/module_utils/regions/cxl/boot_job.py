"""The boot job `cxl`: assembles each stored region once all its devices are there, and never a part of one."""

from __future__ import annotations

import re
import time
from typing import Any, Callable, ContextManager, Sequence

from ...adapters.boot import jobs
from ...adapters.mounts import mounts
from ...apply.gate import Gate
from ...base.errors import NodeError
from ...contracts.cxl import from_json, to_json
from ...model.cxl import Assembly, Cxl, CxlRegion, describe_geometry
from ...planner.boot_jobs import SetBootJob
from ...planner.plan import Step
from . import assembling, declared, geometry, picture, placement, ram_boot, sysfs, tool
from .actions import Assemble, Disable

Turn = Callable[[float], ContextManager[Gate]]  # takes the node's lock, and waits that many seconds for it at most
_LOCK_SECONDS = 30


def start(_as_stored: Any, wait: int, turn: Turn) -> list[str]:
    """Returns what it could not do."""
    waiting = list(_stored())
    began = time.monotonic()
    problems: list[str] = []
    assembled: list[Assembly] = []

    def carry_out(work: Callable[[Assembly, Gate], None], assembly: Assembly) -> bool:
        try:
            with turn(wait + _LOCK_SECONDS) as gate:
                if assembly in _stored():  # a run may have removed it meanwhile
                    work(assembly, gate)
                    return True
        except (NodeError, OSError) as error:
            problems.append(f"The CXL region {assembly.name} is not set up. {error}")
        return False

    while waiting:
        assembly = _next(waiting, sysfs.read(), time.monotonic() - began, wait)
        if not assembly:
            time.sleep(assembling.POLL_SECONDS)
            continue
        waiting.remove(assembly)
        if not _was_assembled_by_a_run(assembly) and carry_out(_bring_up, assembly):
            assembled.append(assembly)
    for assembly in (each for each in assembled if each.type == "ram"):  # last, because zeroing takes time
        carry_out(ram_boot.set_mode, assembly)
    return problems


def stop(turn: Turn) -> None:
    """Lists the namespaces that somebody has made by hand as seen, so that the next boot assembles their region."""
    with turn(_LOCK_SECONDS) as gate:
        cxl = assembling.read()._replace(stored=_stored())
        stored = to_json([_with_seen(cxl, assembly) for assembly in cxl.stored])
        if stored != to_json(cxl.stored):
            gate.admit(Step("regions", SetBootJob("cxl", stored, "assemble the regions", 0)))
            jobs.write_settings("cxl", stored)


def _stored() -> tuple[Assembly, ...]:
    try:
        return from_json(jobs.read_settings().get("cxl"))
    except ValueError as error:
        raise NodeError(f"The stored CXL regions can't be read: {error}.") from error


def _with_seen(cxl: Cxl, assembly: Assembly) -> Assembly:
    running = cxl.region_of(assembly)
    if assembly.type != "pmem" or not running or not running.enabled or running.maker == "other":
        return assembly
    cxl, uuids = _with_labels(cxl, running)
    is_sound = not geometry.scrambling(cxl, running, geometry.written_with(cxl, running.serials, uuids))
    is_as_stored = declared.is_as_declared(running, declared.entry_of(assembly))
    return geometry.with_seen(cxl, assembly, running, uuids) if is_sound and is_as_stored else assembly


def _with_labels(cxl: Cxl, region: CxlRegion) -> tuple[Cxl, list[str]]:
    cxl = picture.with_label_areas(cxl, region.serials)
    return cxl, geometry.holdings(cxl, placement.devices_of(cxl, region.serials)).uuids


def _was_assembled_by_a_run(assembly: Assembly) -> bool:
    """A run starts this job too, and may hold the lock for long."""
    running = assembling.read().region_of(assembly)
    return bool(running and running.type == "pmem" and running.enabled and running.maker == "daxready")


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


def _bring_up(assembly: Assembly, gate: Gate) -> None:
    cxl = assembling.read()._replace(stored=(assembly,))
    running = cxl.region_of(assembly)
    if running and running.type == "pmem":
        _disable_if_scrambled(cxl, running, assembly, gate)
    if not running:
        gate.admit(Step("regions", Assemble(assembly)))
        assembling.assemble(assembly)
    elif not declared.is_as_declared(running, declared.entry_of(assembly)):
        has = describe_geometry(running.serials, running.granularity)
        raise NodeError(f"Firmware or somebody else has made {running.dev} from {has}. Don't write to it.")


def _disable_if_scrambled(cxl: Cxl, region: CxlRegion, assembly: Assembly, gate: Gate) -> None:
    """For a region that firmware or a script has made. systemd mounts nothing before this job has ended."""
    cxl, uuids = _with_labels(cxl, region)
    written = geometry.written_with(cxl, region.serials, uuids)
    if any(area.problem for area in cxl.label_areas.values()):
        written = {"": geometry.Stamp(assembly.granularity, assembly.share, assembly.phase or None)}
    problem = geometry.scrambling(cxl, region, written)
    if not problem:
        return
    found = f"{region.dev} {problem}, so it scrambles that data."
    own_devices = re.compile(rf"/dev/pmem{region.dev[len('region') :]}(?!\d)")
    if any(own_devices.match(mount.source) for mount in mounts.read()):
        raise NodeError(f"{found} Unmount it now, and run site.yml, which says what to do.")
    if region.enabled:
        gate.admit(Step("regions", Disable(region)))
        tool.disable_region(region.dev)
    raise NodeError(f"{found} It is disabled. Run site.yml, which says what to do.")
