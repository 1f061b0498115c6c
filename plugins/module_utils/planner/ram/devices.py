"""Plans one dax device as system RAM, or as a devdax without programs' old pages."""

from __future__ import annotations

from ...matching.ram import can_be_adopted
from ...model.ram import RamChange
from ...model.refusal import Refusal
from ..draft import Draft
from ..namespaces.removal import obstacles_to_loss
from ..permits.consent import Permit
from ..plan import Stage
from . import limits
from .actions import Blocks, BringOnline, MakeRam, ZeroPages, leaving_ram
from .uses import DaxUse


def plan_as_ram(draft: Draft, stage: Stage, use: DaxUse, wait: int) -> RamChange:
    dax, movable, memory = use.dax, bool(use.movable), draft.node.memory
    device = memory.device(dax.dev)
    if not memory.block_size or (device and device.target_node is None and not device.is_ram):
        lack = "firmware reports no NUMA node for this memory" if memory.block_size else "kernel has no memory hotplug"
        found = f"{dax.name} can't be system RAM on this node: its {lack}."
        draft.refuse("ram-unsupported", found, "Declare another mode, or update the kernel and the BIOS.")
        return RamChange(dax.name, dax.dev, 0, None)
    draft.add(stage, *use.closing)
    blocks = limits.blocks_in(use, device, memory.block_size)
    if not blocks.number:
        limits.refuse_below_one_block(draft, dax, memory.block_size)
    elif not use.is_in_use_as_ram:
        _plan_making(draft, stage, use, blocks, wait)
    elif not (device and device.is_online_as(movable)):
        draft.add(stage, BringOnline(dax, movable, bool(device and device.blocks_in_other_zone(movable))))
    return RamChange(dax.name, dax.dev, blocks.size, movable)


def _plan_making(draft: Draft, stage: Stage, use: DaxUse, blocks: Blocks, wait: int) -> None:
    dax = use.dax
    region, namespace = dax.contents.region, dax.contents.namespace
    if region and namespace and not namespace.planned and region.is_damaged_in(namespace):
        found = f"{dax.name} has media errors. As system RAM they could crash programs, or the node."
        draft.refuse("media-errors", found, "Clear them with repair.yml first.")
        return
    permit = _permit(draft, use)
    if not permit:
        found = f"{dax.name} has been a devdax, so it may hold a program's data, which RAM would overwrite."
        remedy = f"To make it RAM, {_how_to_consent(draft, use)}. To keep it, set mode: devdax."
        draft.refuse("needs-consent", found, remedy)
        return
    draft.refusals.extend(_obstacles(draft, use))
    draft.add(stage, *leaving_ram(draft.node, dax), MakeRam(dax, bool(use.movable), blocks, wait, permit))


def plan_as_devdax(draft: Draft, stage: Stage, use: DaxUse) -> None:
    """A namespace is taken offline by the first steps of the plan, and gets its link in the last stage."""
    dax = use.dax
    if use.holds_pages:
        permit = _permit(draft, use)
        if not permit:
            device = draft.node.memory.device(dax.dev)
            state = "is" if device and device.is_ram else "has been"
            found = f"{dax.name} {state} system RAM, so it is zeroed before a program may use it as a devdax."
            remedy = f"To allow that, {_how_to_consent(draft, use)}. To keep it as RAM, set mode: system-ram."
            if dax.contents.namespace and can_be_adopted(draft.node, dax.contents.namespace):
                remedy += " If a program has stored data on it since, keep that with adopt: true."
            draft.refuse("needs-consent", found, remedy)
            return
        draft.refusals.extend(_obstacles(draft, use))
        draft.add(stage, *use.closing, *(() if use.binding else leaving_ram(draft.node, dax)), ZeroPages(dax, permit))
    draft.add(stage, *use.opening)


def _permit(draft: Draft, use: DaxUse) -> Permit | None:
    loss, permits = use.dax.contents, draft.permits
    if loss.region and loss.namespace and use.binding:
        issue = permits.by_consent if use.movable is None else permits.to_make_ram
        return issue(loss.region, loss.namespace, use.binding)
    return permits.for_unreachable(loss) if use.is_unused else permits.for_named(loss, [use.dax.name, "all"])


def _how_to_consent(draft: Draft, use: DaxUse) -> str:
    loss = use.dax.contents
    if loss.region and loss.namespace:
        return draft.permits.how_to_consent(loss.region, loss.namespace, use.binding)
    return f'add "{use.dax.name}" to pmem_allow_destroy'


def _obstacles(draft: Draft, use: DaxUse) -> list[Refusal]:
    namespace = use.dax.contents.namespace
    return obstacles_to_loss(draft, use.dax.name, namespace) if namespace else list(use.obstacles)
