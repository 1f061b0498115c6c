"""The boot job `ram`: brings each namespace online as system RAM, if the mark on the media says that it still is."""

from __future__ import annotations

import time
from typing import Any

from ...adapters import reader
from ...adapters.boot import jobs
from ...adapters.memory import system_ram, taken_back
from ...adapters.mounts import fstab
from ...adapters.nvdimm import dax_lookup
from ...apply import ram
from ...apply.gate import Gate
from ...base.errors import NodeError
from ...model.boot import ListedRam, RamSettings
from ...model.node import Node
from ...planner.permits.consent import permit_for_ram_at_boot
from ...planner.plan import Step
from ...planner.ram.actions import BringOnline, RestoreRam
from ...planner.ram.uses import dax_of
from .. import unfinished
from ..locking import locked

_POLL_SECONDS = 0.5
_LOCK_SECONDS = 30


def start(_settings: Any, wait: int) -> list[str]:
    """The settings are read again under the node's lock, because a run may have changed them while this job waited."""
    deadline = time.monotonic() + wait
    problems: list[str] = []
    tried: set[ListedRam] = set()
    while True:
        with locked("boot", wait + _LOCK_SECONDS):
            settings = jobs.read_ram()
            is_late = time.monotonic() >= deadline
            waiting = [entry for entry in settings.namespaces if entry.at_boot and entry not in tried]
            # Memory that the kernel may use goes first: the movable memory needs some of it.
            for entry in sorted(waiting, key=lambda entry: entry.movable):
                if is_late or dax_lookup.is_ready(entry.uuids):
                    tried.add(entry)
                    try:
                        _restore(entry)
                    except (NodeError, OSError) as error:
                        problems.append(f"{entry.name} is not system RAM: {error}")
            if tried.issuperset(waiting):
                taken_back.watch(jobs.read_ram_as_stored())
                return problems + _turn_on_demotion(settings)
        time.sleep(_POLL_SECONDS)


def stop() -> None:
    """In case udev has missed that somebody took a namespace back."""
    with locked("boot", _LOCK_SECONDS):
        taken_back.watch(jobs.read_ram_as_stored())


def _restore(entry: ListedRam) -> None:
    node = _look()
    found = [namespace for namespace in node.namespaces if namespace.info_uuid in entry.uuids]
    if len(found) != 1 or found[0].mode != "devdax":  # of two copies, either could be the one that holds data
        raise NodeError(f"the node has not exactly one devdax with the UUID {entry.uuid}.")
    namespace, region = found[0], node.region_of(found[0])
    if not namespace.system_ram and region.is_damaged_in(namespace):
        raise NodeError("it has media errors, which could crash the node. Run repair.yml, and then site.yml.")
    dax = dax_of(entry.name, region, namespace)
    action = BringOnline(dax, entry.movable) if namespace.system_ram else RestoreRam(dax, entry.movable)
    Gate(node, "boot").admit(Step("namespaces", action, permits=(permit_for_ram_at_boot(dax.contents),)))
    ram.HANDLERS[type(action)](action)


def _look(attempts: int = 10) -> Node:
    """As much as the gate needs. It opens no device."""
    try:
        node = Node(regions=reader.read_topology()[1], fstab=fstab.read(()))
    except NodeError:
        if attempts == 1:
            raise
        time.sleep(_POLL_SECONDS)  # the kernel may have found more memory while ndctl was listing it
        return _look(attempts - 1)
    return node._replace(unfinished=unfinished.read(node))


def _turn_on_demotion(settings: RamSettings) -> list[str]:
    try:
        if settings.demotion:
            system_ram.set_demotion(True)
    except OSError as error:
        return [f"Demotion could not be turned on: {error.strerror}."]
    return []
