"""Every DRAM and Optane module on the board, as PMTT and SMBIOS list them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Sequence

from ..hardware import GIB, MIB, Module, Platform, Slot

_SIZE_STEP_MIB = 64


@dataclass(frozen=True)
class Device:
    slot: Slot
    is_optane: bool
    mib: int


def devices(platform: Platform, modules: Sequence[Module]) -> list[Device]:
    found = [
        Device(slot.for_dram, False, platform.dram_gib * GIB // MIB)
        for socket in range(platform.sockets)
        for slot in platform.slots(socket)
    ]
    for module in modules:
        found.append(Device(module.slot, True, platform.raw_bytes(module) // MIB // _SIZE_STEP_MIB * _SIZE_STEP_MIB))
    return sorted(found, key=lambda device: device.slot)
