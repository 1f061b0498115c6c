"""Plans ram regions: system RAM or a devdax. Pure."""

from __future__ import annotations

from ...base.units import format_size
from ...layout.declared import SYSTEM_RAM, CxlEntry
from ...model.cxl import Assembly, CxlRegion, describe_geometry
from ...model.ram import DaxDevice, RamChange, whole_blocks
from . import wishes
from .actions import Assemble, SetMode, TakeApart, ZeroOldPages, loss_of_contents
from .draft import CxlDraft


def keep(draft: CxlDraft, entry: CxlEntry, region: CxlRegion, assembly: Assembly) -> Assembly:
    """Returns the assembly with its mode."""
    device = draft.node.memory.device(region.dax)
    if not device and region.maker != "daxready":
        return _keep_as_firmware_left_it(draft, entry, region, assembly)
    assembly = wishes.with_mode(assembly, entry, wishes.stored_for(draft.now, entry), device)
    if device and device.size != region.size:
        found = f"{entry.name}: somebody has resized or divided {device.dev}, the dax device of {region.dev}."
        draft.refuse("cxl-unusable", found, "Give it the whole region with daxctl, or leave the region out.")
    elif assembly.mode == SYSTEM_RAM:
        _plan_system_ram(draft, assembly, region, device)
    else:
        _plan_devdax(draft, assembly, device)
    return assembly


def _keep_as_firmware_left_it(draft: CxlDraft, entry: CxlEntry, region: CxlRegion, assembly: Assembly) -> Assembly:
    if entry.mode == "devdax" or entry.movable:
        found = f"{entry.name}: {region.dev} has no dax device. Firmware gave it to the kernel as ordinary RAM."
        remedy = "Leave out mode and movable, or have the BIOS mark CXL memory as special purpose (EFI_MEMORY_SP)."
        draft.refuse("cxl-unusable", found, remedy)
    return assembly._replace(mode=SYSTEM_RAM)


def _plan_system_ram(draft: CxlDraft, assembly: Assembly, region: CxlRegion, device: DaxDevice | None) -> None:
    if device and device.is_online_as(bool(assembly.movable)):
        return
    consent = None
    # A new dax device has no driver at first, and then no program can reach it.
    was_ram = any(each.mode == SYSTEM_RAM and draft.now.region_of(each) == region for each in draft.now.stored)
    if device and (device.is_devdax or not (device.is_ram or was_ram)):
        consent = _consent(draft, assembly.name, "is a devdax, and loses what it holds when it becomes system RAM")
        draft.refuse_if_in_use(assembly.name, device.dev)
    _count_ram(draft, assembly, region)
    draft.building.append(SetMode(assembly, consent))


def _plan_devdax(draft: CxlDraft, assembly: Assembly, device: DaxDevice | None) -> None:
    if not device or not device.is_devdax or draft.now.links.get(assembly.name) != device.dev:
        draft.ram.append(RamChange(assembly.name, device.dev if device else None, 0, None))
        draft.building.append(SetMode(assembly))
    if assembly.has_old_pages and device and not device.is_ram:
        draft.refuse_if_in_use(assembly.name, device.dev)
    _plan_zeroing(draft, assembly)


def _plan_zeroing(draft: CxlDraft, assembly: Assembly) -> None:
    if assembly.has_old_pages:
        why = (
            "has been system RAM. As a devdax, it is filled with zeros first, to erase the data that programs left "
            "in it"
        )
        draft.building.append(ZeroOldPages(assembly, _consent(draft, assembly.name, why) or ""))


def assemble(draft: CxlDraft, entry: CxlEntry, assembly: Assembly, placed: CxlRegion) -> Assembly:
    """Returns the assembly with its mode."""
    assembly = wishes.with_mode(assembly, entry, wishes.stored_for(draft.now, entry), None)
    draft.permits.for_unreachable(loss_of_contents(assembly.name))
    draft.building.append(Assemble(assembly))
    if assembly.mode == SYSTEM_RAM:
        _count_ram(draft, assembly, placed)
    else:
        draft.ram.append(RamChange(assembly.name, None, 0, None))
        _plan_zeroing(draft, assembly)
    return assembly


def _count_ram(draft: CxlDraft, assembly: Assembly, region: CxlRegion) -> None:
    block_size = draft.node.memory.block_size
    if not block_size:
        found = f"{assembly.name} can't be system RAM: this kernel can't add memory while it runs."
        draft.refuse("cxl-unusable", found, "Use a kernel with CONFIG_MEMORY_HOTPLUG, or set mode: devdax.")
        return
    size = block_size * len(whole_blocks(region.address or 0, region.size, block_size))
    blocks = f"The kernel adds RAM only in aligned blocks of {format_size(block_size)}."
    if not size:
        found = f"The CXL region {assembly.name} ({format_size(region.size)}) holds no whole memory block. {blocks}"
        draft.refuse("too-small", found, "Use more devices, or set mode: devdax.")
    elif size < region.size:
        draft.warnings.append(f"{format_size(region.size - size)} of {assembly.name} can't be used. {blocks}")
    draft.ram.append(RamChange(assembly.name, region.dax, size, assembly.movable))


def take_apart(draft: CxlDraft, entry: CxlEntry, region: CxlRegion) -> None:
    stored = draft.now.assembly_of(region)
    name = stored.name if stored else entry.name
    wanted = describe_geometry(entry.serials, entry.granularity)
    change = f"would change from {describe_geometry(region.serials, region.granularity)} to {wanted}"
    consent = _consent(draft, name, f"{'is to be removed' if entry.absent else change}, and loses what it holds")
    device = draft.node.memory.device(region.dax)
    if device and not device.is_ram:
        draft.refuse_if_in_use(name, device.dev)
    draft.ram.append(RamChange(name, region.dax, 0, None))
    draft.building.append(TakeApart(region, name, consent))


def _consent(draft: CxlDraft, name: str, why: str) -> str | None:
    permit = draft.permits.for_named(loss_of_contents(name), [name, "all"])
    if not permit:
        remedy = f'To allow that, add "{name}" to pmem_allow_destroy.'
        draft.refuse("needs-consent", f"The CXL region {name} {why}.", remedy)
    return permit.consent if permit else None
