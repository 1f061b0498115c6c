"""What Linux shows of a NUMA node's memory."""

from __future__ import annotations

import re
from typing import Collection, NamedTuple

from ...plugins.module_utils.base.files import list_directory, read_attribute
from ...plugins.module_utils.base.units import KIB
from ...plugins.module_utils.model.paths import NUMA_NODES
from ...plugins.module_utils.model.ram import Memory

OWN_STATUS = "/proc/self/status"


class NumaNode(NamedTuple):
    number: int
    total: int
    free: int
    blocks: frozenset[int] = frozenset()  # the numbers of its memory blocks
    is_allowed: bool = True  # this process's cpuset lets it take memory there

    def has_dram(self, memory: Memory) -> bool:
        """Whether it has more memory than its dax devices give it."""
        blocks = sum(device.online_blocks for device in memory.devices if device.target_node == self.number)
        return self.total > blocks * (memory.block_size or 0)


def read(number: int) -> NumaNode | None:
    """None if it can't be read."""
    directory = f"{NUMA_NODES}/node{number}"
    sizes = dict(re.findall(r"(MemTotal|MemFree): +(\d+) kB", read_attribute(f"{directory}/meminfo") or ""))
    if len(sizes) < 2:
        return None
    links = (re.fullmatch(r"memory(\d+)", name) for name in list_directory(directory))
    blocks = frozenset(int(link[1]) for link in links if link)
    return NumaNode(number, int(sizes["MemTotal"]) * KIB, int(sizes["MemFree"]) * KIB, blocks, _is_allowed(number))


def _is_allowed(number: int) -> bool:
    """A kernel without cpusets has no such line."""
    mask = re.search(r"(?m)^Mems_allowed:\s*([0-9a-f,]+)$", read_attribute(OWN_STATUS) or "")
    return not mask or bool(int(mask[1].replace(",", ""), 16) >> number & 1)


def nearest(number: int, candidates: Collection[int]) -> int | None:
    """By the distances that the BIOS gives. Linux lists one for each NUMA node, in the order of their numbers."""
    numbers = sorted(int(name[4:]) for name in list_directory(NUMA_NODES) if re.fullmatch(r"node\d+", name))
    distances = map(int, (read_attribute(f"{NUMA_NODES}/node{number}/distance") or "").split())
    return next((other for _distance, other in sorted(zip(distances, numbers)) if other in candidates), None)
