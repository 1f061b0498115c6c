"""How much RAM a dax device gives, and how much the kernel can take."""

from __future__ import annotations

from typing import Sequence

from ...base.units import exact_size, format_size, round_up
from ...matching import sizes
from ...model.ram import DaxDevice, Memory, RamChange, whole_blocks
from ..draft import Draft
from .actions import Blocks
from .uses import Dax, DaxUse

# The kernel's guide to memory hotplug calls up to four times as much movable as other memory safe.
MOST_MOVABLE_TIMES = 4


def blocks_in(use: DaxUse, device: DaxDevice | None, block_size: int) -> Blocks:
    address, size = (device.address, device.size) if device and device.address else (use.address, use.dax.size)
    number = len(device.blocks) if device and device.blocks else len(whole_blocks(address, size, block_size))
    return Blocks(number, block_size, size - number * block_size)


def refuse_below_one_block(draft: Draft, dax: Dax, block_size: int) -> None:
    region, namespace = dax.contents.region, dax.contents.namespace
    remedy = "Use more devices, or set mode: devdax."
    if region and namespace:
        shape, step = sizes.Shape("devdax", namespace.map, namespace.align), sizes.granule(region, namespace.align)
        enough = round_up(2 * block_size, step)
        while sizes.usable(enough, shape) < 2 * block_size:
            enough += step
        remedy = f"Set size: {exact_size(enough)} or more, which always contains a whole block."
    found = (
        f"{dax.name}: its {format_size(namespace.size if namespace else dax.size)} hold no whole memory block. "
        f"The kernel adds RAM only in aligned blocks of {format_size(block_size)}."
    )
    draft.refuse("too-small", found, remedy)


def check_kernels_share(draft: Draft, changes: Sequence[RamChange]) -> None:
    """Page tables and the kernel's other data can't be in movable memory, and they grow with all memory."""
    memory = draft.node.memory
    if not changes or not memory.unmovable:
        return
    movable, unmovable = _totals_after(memory, changes)
    if movable <= MOST_MOVABLE_TIMES * unmovable:
        return
    shares = (
        f"{format_size(movable)} of movable memory beside {format_size(unmovable)} that the kernel can use for itself. "
        f"With more than {MOST_MOVABLE_TIMES} times as much, the kernel itself can run out of memory."
    )
    remedy = "Declare less system RAM, or set movable: false for a part of it."
    if movable * memory.unmovable > memory.movable * unmovable:
        names = ", ".join(change.name for change in changes)
        draft.refuse("too-movable", f"With the system RAM as declared ({names}), the node would have {shares}", remedy)
    else:
        draft.warnings.append(f"The node has {shares} {remedy}")


def _totals_after(memory: Memory, changes: Sequence[RamChange]) -> tuple[int, int]:
    movable, unmovable = memory.movable, memory.unmovable
    for change in changes:
        device = memory.device(change.dev)
        if device:
            movable -= device.movable_blocks * (memory.block_size or 0)
            unmovable -= (device.online_blocks - device.movable_blocks) * (memory.block_size or 0)
        movable += change.size if change.movable else 0
        unmovable += change.size if change.movable is False else 0
    return movable, unmovable


def check_page_structures(draft: Draft, added: int) -> None:
    """The kernel takes them from the RAM that it has, before it can use the new memory."""
    needed, available = sizes.page_structures(added), draft.node.host.memory_available
    if needed > available:
        found = (
            f"Adding {format_size(added)} of system RAM takes {format_size(needed)} of DRAM for page structures. "
            f"This node has {format_size(available)} available."
        )
        draft.refuse("not-enough-dram", found, "Free some memory, or declare less system RAM.")
