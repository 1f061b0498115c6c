"""The node's system RAM on persistent memory or CXL. A benchmark takes it as any program would, by NUMA node."""

from __future__ import annotations

from typing import NamedTuple, Sequence

from ...plugins.module_utils.base.units import GIB
from ...plugins.module_utils.matching.targets import is_among, means_whole
from ...plugins.module_utils.model.node import Node
from ...plugins.module_utils.regions.dax_devices import NamedDevice, used_as_ram
from ..common import numa_nodes
from ..common.numa_nodes import NumaNode
from .hardware import Processor
from .workspaces import DRAM, RAM, Workspace, region_indexes

_MOST_ROOM = 8 * GIB


class RamTier(NamedTuple):
    """The system RAM of one NUMA node."""

    workspace: Workspace
    dram: Workspace | None = None  # of the nearest NUMA node that has cores
    obstacle: str | None = None  # why it can't be measured, as a sentence


def room_in_memory(free: int) -> int:
    """A quarter, so that the node's own work doesn't run out of memory."""
    return min(free // 4, _MOST_ROOM)


def is_ram(word: str, node: Node) -> bool:
    return any(_answers_to(word, each, node) for each in used_as_ram(node))


def find(node: Node, processor: Processor, targets: Sequence[str]) -> list[RamTier]:
    """With targets, only the NUMA nodes of those that are system RAM."""
    tiers = []
    for number, members in _by_numa_node(node).items():
        if not targets or any(_answers_to(word, each, node) for word in targets for each in members):
            tiers.append(_tier(number, members, node, processor))
    return tiers


def mixed_numa_nodes(node: Node) -> frozenset[int]:
    """Those where a program that asks for DRAM may get the slower RAM instead."""
    online = {device.target_node for device in node.memory.devices if device.online_blocks}
    found = (numa_nodes.read(number) for number in online if number is not None)
    return frozenset(each.number for each in found if each and each.has_dram(node.memory))


def free_dram(node: Node) -> int:
    """Linux counts the slower RAM as available memory too."""
    found = (numa_nodes.read(number) for number in set(_by_numa_node(node)) - mixed_numa_nodes(node))
    return max(0, node.host.memory_available - sum(each.free for each in found if each))


def _answers_to(word: str, ram: NamedDevice, node: Node) -> bool:
    is_namespace = ram.namespace is not None and means_whole(word, ram.namespace, node)
    return is_namespace or is_among(word, (ram.name, ram.device.dev, f"/dev/{ram.device.dev}"))


def _by_numa_node(node: Node) -> dict[int, list[NamedDevice]]:
    found: dict[int, list[NamedDevice]] = {}
    for each in used_as_ram(node):
        if each.device.target_node is not None:
            found.setdefault(each.device.target_node, []).append(each)
    return dict(sorted(found.items()))


def _tier(number: int, members: Sequence[NamedDevice], node: Node, processor: Processor) -> RamTier:
    regions = [node.region_of(each.namespace) for each in members if each.namespace]
    with_cores = [each for each in processor.cores if each is not None]
    near = next((r.numa_node for r in regions if r.numa_node in with_cores), numa_nodes.nearest(number, with_cores))
    is_one_region = len(regions) == len(members) and len({region.dev for region in regions}) == 1
    own, beside = numa_nodes.read(number), None if near is None else numa_nodes.read(near)
    workspace = Workspace(
        RAM,
        " + ".join(each.name for each in members),
        "",
        room_in_memory(own.free if own else 0),
        region=region_indexes(node)[regions[0].dev] if is_one_region else None,
        numa_node=near,
        region_name=f"NUMA node {number}",
        memory_node=number,
    )
    dram = None
    if beside and beside.is_allowed:
        room = room_in_memory(beside.free)
        dram = workspace._replace(kind=DRAM, name="DRAM", room=room, region=None, memory_node=beside.number)
    return RamTier(workspace, dram, _obstacle(own, members, node))


def _obstacle(numa_node: NumaNode | None, members: Sequence[NamedDevice], node: Node) -> str | None:
    if numa_node is None or not any(each.device.online_blocks for each in members):
        return "Its memory is offline."
    if numa_node.has_dram(node.memory):
        return f"NUMA node {numa_node.number} also has DRAM, and a program can't choose between the two."
    if not numa_node.is_allowed:
        return f"pmem-bench runs in a cpuset that may not use NUMA node {numa_node.number}."
    if any(node.region_of(each.namespace).is_damaged_in(each.namespace) for each in members if each.namespace):
        return "It has bad blocks."
    return None
