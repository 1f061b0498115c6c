"""Plans which running CXL regions have to go, and refuses where one may not. Pure."""

from __future__ import annotations

from typing import Sequence

from ...layout.cxl_regions import CxlEntry
from ...model.cxl import CxlRegion, describe_geometry, format_serials
from . import declared, placement, pmem_planning, ram_planning
from .actions import TakeApart
from .draft import CxlDraft


def remove_leftovers(draft: CxlDraft) -> None:
    """No data can be reached through such a region, and taking it apart writes nothing to the devices."""
    for region in draft.now.regions:
        if region.maker == "daxready" and not (region.committed and region.enabled):
            draft.clearing.append(TakeApart(region, region.dev))
            draft.after = placement.without_region(draft.after, region)


def clear_the_way(draft: CxlDraft, entries: Sequence[CxlEntry]) -> None:
    present = [entry for entry in entries if not entry.absent]
    # An absent entry whose devices go to another entry leaves them to that one.
    absent = [entry for entry in entries if entry.absent and not any(declared.overlap(e, entry) for e in present)]
    cxl = draft.after
    for region in sorted(cxl.regions, key=lambda r: (r.type == "ram", len(placement.added_after(cxl, r)))):
        claiming = [entry for entry in (*present, *absent) if _is_in_the_way(draft, region, entry, present)]
        if claiming:
            _take_apart(draft, max(claiming, key=lambda entry: declared.overlap(entry, region)), region)
    for entry in absent:
        is_stored = any((s.type, set(s.serials)) == ("pmem", set(entry.serials)) for s in cxl.stored)
        has_all = len(placement.devices_of(cxl, entry.serials)) == len(entry.serials)
        if entry.type == "pmem" and is_stored and has_all and not cxl.regions_on("pmem", entry.serials):
            pmem_planning.remove_labels(draft, entry)


def _is_in_the_way(draft: CxlDraft, region: CxlRegion, entry: CxlEntry, present: Sequence[CxlEntry]) -> bool:
    if any(declared.is_as_declared(region, other) for other in present) and region.enabled:
        return False
    named = [assembly for assembly in (*draft.now.stored, *draft.now.begun) if assembly.name == entry.name]
    if any(draft.now.region_of(assembly) == region for assembly in named):
        return True
    if entry.absent:
        return (region.type, set(region.serials)) == (entry.type, set(entry.serials))
    is_running = any(declared.is_as_declared(other, entry) and other.enabled for other in draft.now.regions)
    return declared.overlap(entry, region) and not is_running


def _take_apart(draft: CxlDraft, entry: CxlEntry, region: CxlRegion) -> None:
    has = describe_geometry(region.serials, region.granularity)
    # Only a pmem region's UUID shows for sure that firmware did not make it.
    is_others = region.maker == "firmware" or (region.type == "ram" and region.maker != "daxready")
    maker = "Firmware" if region.maker == "firmware" else "Firmware, or somebody by hand,"
    if is_others and (entry.absent or not declared.overlap(entry, region)):
        draft.warnings.append(f"{maker} made the CXL region {region.dev} on {has}, so daxready leaves it as it is.")
        return
    if not region.committed:
        found = f"{entry.name}: the incomplete CXL region {region.dev} holds {format_serials(region.serials)}."
        remedy = "If firmware began it, one of its devices is missing. If somebody began it by hand, reboot."
        draft.refuse("cxl-not-ours", found, remedy)
    elif not region.enabled:
        found = f"{entry.name}: the CXL region {region.dev} is disabled, so what it holds can't be seen."
        draft.refuse("disabled", found, f"Run `cxl enable-region {region.dev}`, and run again.")
    elif is_others:
        found = (
            f"{entry.name} is declared with {describe_geometry(entry.serials, entry.granularity)}. "
            f"{maker} made the CXL region {region.dev} on {has}, and daxready never destroys such a region."
        )
        remedy = (
            "Change the layout to match it (export.yml writes such a layout), or remove it where it was made: in "
            "the BIOS, or with cxl."
        )
        draft.refuse("cxl-not-ours", found, remedy)
    elif later := placement.added_after(draft.after, region):
        found = (
            f"{entry.name}: the CXL region {region.dev} must be removed. It shares a bridge, a switch or a device "
            f"with {later[-1]}, which was assembled later, and the kernel removes regions only in reverse order."
        )
        draft.refuse(
            "cxl-unusable", found, f"{placement.how_to_stop(draft.now, later[-1])} daxready then assembles it again."
        )
    elif region.type == "ram":
        ram_planning.take_apart(draft, entry._replace(absent=entry.absent or entry.type != "ram"), region)
    else:
        pmem_planning.take_apart(draft, entry._replace(absent=entry.absent or entry.type != "pmem"), region)
    draft.after = placement.without_region(draft.after, region)
