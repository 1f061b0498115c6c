"""The node's system RAM on dax devices, as the certificate and pmem-status list it."""

from __future__ import annotations

from ...plugins.module_utils.contracts.certificate import RamEntry
from ..common.dax_devices import NamedDevice, used_as_ram
from .facts import Facts


def ram_entries(facts: Facts) -> list[RamEntry]:
    return [_entry(each, facts) for each in used_as_ram(facts.node)]


def _entry(ram: NamedDevice, facts: Facts) -> RamEntry:
    device, block_size = ram.device, facts.node.memory.block_size

    def in_bytes(blocks: int) -> int | None:
        """Only root sees a device's address, and so which blocks are its own."""
        return blocks * block_size if block_size and (device.blocks or facts.privileged) else None

    return {
        "name": ram.name,
        "dev": device.dev,
        "namespace": ram.namespace.dev if ram.namespace else None,
        "cxl_region": ram.cxl_region.dev if ram.cxl_region else None,
        "numa_node": device.target_node,
        "size": device.size,
        "usable": in_bytes(len(device.blocks)),
        "online": in_bytes(device.online_blocks),
        "movable": in_bytes(device.movable_blocks),
    }
