"""Gives an assembled ram region its mode at boot. The caller holds the node's lock."""

from __future__ import annotations

from ...apply import ram
from ...apply.gate import Gate
from ...base.errors import NodeError
from ...layout.namespace_keys import SYSTEM_RAM
from ...model.cxl import Assembly
from ...planner.permits.consent import permit_for_ram_at_boot
from ...planner.plan import Action, Step
from ...planner.ram.actions import BringOnline, LeaveRam, ZeroPages
from . import assembling, dax
from .actions import HandOver, dax_of

_HANDLERS = {**ram.HANDLERS, HandOver: dax.hand_over}


def set_mode(assembly: Assembly, gate: Gate) -> None:
    """The unit can also be started by hand, long after somebody has begun to use the region in another way."""
    if assembly.mode == SYSTEM_RAM and assembly.movable is None:  # firmware gives it to the kernel as ordinary RAM
        return
    device, cxl = assembling.dax_device_of(assembly), assembling.read()
    region = cxl.region_of(assembly)
    if not region or (device.is_ram and device.dev in cxl.links.values()):
        raise NodeError(f"Somebody has changed {device.dev}. Run site.yml.")
    subject = dax_of(assembly.name, region)
    permit = permit_for_ram_at_boot(subject.contents)

    def perform(action: Action) -> None:
        gate.admit(Step("regions", action, permits=(permit,)))
        _HANDLERS[type(action)](action)

    if assembly.mode == SYSTEM_RAM:
        perform(BringOnline(subject, bool(assembly.movable)))
        return
    # The kernel makes every new region RAM. And the devices keep their contents over a reboot without a power cut.
    if device.is_ram or assembly.has_old_pages:
        dax.note_old_pages(assembly.name, True)
        perform(LeaveRam(subject, is_movable=False))
        perform(ZeroPages(subject, permit))
    perform(HandOver(assembly, device.dev))
