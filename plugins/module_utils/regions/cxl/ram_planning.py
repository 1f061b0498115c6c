"""Describes the dax device of each ram region to the planner of system RAM, and takes such a region apart. Pure."""

from __future__ import annotations

from ...layout.cxl_regions import CxlEntry
from ...layout.namespace_keys import SYSTEM_RAM
from ...model.cxl import Assembly, CxlRegion, describe_geometry
from ...planner.ram.actions import leaving_ram
from ...planner.ram.uses import DaxUse
from . import declared
from .actions import Assemble, HandOver, RemoveLink, TakeApart, dax_of
from .draft import CxlDraft


def keep(draft: CxlDraft, entry: CxlEntry, region: CxlRegion, assembly: Assembly) -> Assembly:
    """Returns the assembly with its mode."""
    device, stored = draft.node.memory.device(region.dax), declared.stored_for(draft.now, entry)
    if not device and region.maker != "daxready":
        return _keep_as_firmware_left_it(draft, entry, region, assembly)
    assembly = declared.with_mode(assembly, entry, stored, device)
    if not device or device.size != region.size:
        found = f"{entry.name}: the dax device of {region.dev} is missing, or somebody has resized or divided it."
        remedy = "The kernel needs CONFIG_DEV_DAX_CXL. Give the device the whole region with daxctl, or leave it out."
        draft.refuse("cxl-unusable", found, remedy)
        return assembly
    is_ram = assembly.mode == SYSTEM_RAM
    links = [name for name, dev in draft.now.links.items() if dev == device.dev]
    was_begun_so = any(each.mode == assembly.mode and draft.now.region_of(each) == region for each in draft.now.begun)
    # A new dax device has no driver at first, and then no program can reach it.
    is_in_use_as_ram = device.is_ram or bool(stored and stored.mode == SYSTEM_RAM and not device.driver)
    is_handed_over = device.is_devdax and links == [assembly.name] and not assembly.has_old_pages
    loses_contents = not device.is_ram and (is_ram or assembly.has_old_pages)
    use = DaxUse(
        dax_of(assembly.name, region),
        region.address or 0,
        assembly.movable,
        is_in_use_as_ram,
        holds_pages=assembly.has_old_pages,
        is_unused=not is_ram and was_begun_so and bool(stored and stored.has_old_pages) and not links,
        obstacles=draft.users_in_the_way(assembly.name, device.dev) if loses_contents else (),
        closing=(RemoveLink(assembly.name, device.dev),) if links else (),
        opening=() if is_handed_over else (HandOver(assembly, device.dev),),
    )
    draft.ram.append(use)
    return assembly


def _keep_as_firmware_left_it(draft: CxlDraft, entry: CxlEntry, region: CxlRegion, assembly: Assembly) -> Assembly:
    if entry.mode == "devdax" or entry.movable:
        found = f"{entry.name}: {region.dev} has no dax device. Firmware gave it to the kernel as ordinary RAM."
        remedy = "Leave out mode and movable, or have the BIOS mark CXL memory as special purpose (EFI_MEMORY_SP)."
        draft.refuse("cxl-unusable", found, remedy)
    return assembly._replace(mode=SYSTEM_RAM)


def assemble(draft: CxlDraft, entry: CxlEntry, assembly: Assembly, placed: CxlRegion) -> Assembly:
    """Returns the assembly with its mode."""
    assembly = declared.with_mode(assembly, entry, declared.stored_for(draft.now, entry), None)
    draft.building.append(Assemble(assembly))
    use = DaxUse(dax_of(assembly.name, placed), placed.address or 0, assembly.movable, holds_pages=True, is_unused=True)
    draft.ram.append(use._replace(opening=(HandOver(assembly, None),)))
    return assembly


def take_apart(draft: CxlDraft, entry: CxlEntry, region: CxlRegion) -> None:
    """Its pages stay on the devices. A devdax that daxready assembles there is zeroed before it is handed over."""
    stored = draft.now.assembly_of(region)
    dax = dax_of(stored.name if stored else entry.name, region)
    permit = draft.permits.for_named(dax.contents, [dax.name, "all"])
    if not permit:
        wanted = describe_geometry(entry.serials, entry.granularity)
        change = f"would change from {describe_geometry(region.serials, region.granularity)} to {wanted}"
        found = f"The CXL region {dax.name} {'is to be removed' if entry.absent else change}, and loses what it holds."
        draft.refuse("needs-consent", found, f'To allow that, add "{dax.name}" to pmem_allow_destroy.')
    device = draft.node.memory.device(region.dax)
    if device and not device.is_ram:
        draft.refusals += draft.users_in_the_way(dax.name, device.dev)
    draft.ram.append(DaxUse(dax))
    draft.building += [*leaving_ram(draft.node, dax), TakeApart(region, dax.name, permit.consent if permit else None)]
