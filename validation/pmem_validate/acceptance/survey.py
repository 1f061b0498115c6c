"""What the acceptance test is about, in the validator's view of the node."""

from __future__ import annotations

from typing import Sequence

from ....plugins.module_utils.contracts.causes import Cause
from ....plugins.module_utils.model.cxl import CxlRegion, cxl_of, describe_geometry, format_serials
from ....plugins.module_utils.model.identity import lasting_id
from ....plugins.module_utils.model.node import Node
from ....plugins.module_utils.model.ram import DaxDevice
from ....plugins.module_utils.operations.acceptance.media import Place, Survey
from ....plugins.module_utils.operations.acceptance.notes import SetUp
from ....plugins.module_utils.regions import health
from ...common.dax_devices import used_as_ram
from ..cxl_topology import name_of
from ..facts import Facts
from ..result import skipped
from ..targets import Target, is_scratch, select


def survey_of(facts: Facts, scratch_words: Sequence[str], is_booting: bool = False) -> Survey:
    node, targets = facts.node, select(facts, ()).targets
    return Survey(
        node,
        [_place(target, facts, scratch_words) for target in targets],
        scratch_words,
        {name_of(module, node): health.reading_of(module, node).health.dirty_shutdowns for module in node.modules},
        _set_ups(node),
        facts.has_cxl_ram or any(each.mount or each.declared or not each.nothing_to_measure for each in targets),
        is_booting,
    )


def _place(target: Target, facts: Facts, scratch_words: Sequence[str]) -> Place:
    if target.mount:
        gets_pattern = target.wants_dax and not (target.nothing_to_measure or target.is_meant_read_only)
        cause: Cause = "read-only" if target.is_meant_read_only else "no-dax-wanted"
        why_not = skipped(cause, "no test pattern, because it is meant to be read-only or without DAX")
        return Place(target.namespaces, target.mount, gets_pattern, why_not)
    why_not = skipped("not-scratch", "no test pattern, because it isn't named as scratch")
    could_be_scratch = target.namespace.mode == "devdax" and not target.is_ram
    return Place(
        target.namespaces, None, is_scratch(target, facts, scratch_words), why_not if could_be_scratch else None
    )


def _set_ups(node: Node) -> list[SetUp]:
    cxl, found = cxl_of(node), []
    for region in cxl.regions:
        if region.committed and region.enabled:
            assembly, geometry = cxl.assembly_of(region), describe_geometry(region.serials, region.granularity)
            title = assembly.name if assembly else region.dev
            found.append(SetUp("cxl", _identity_of(region), title, f"a CXL {region.type} region on {geometry}"))
    for ram in used_as_ram(node):
        if ram.namespace:
            identity = lasting_id(node.region_of(ram.namespace), ram.namespace)
            found.append(SetUp("ram", identity, ram.namespace.title, _describe(ram.device)))
        elif ram.cxl_region:
            found.append(SetUp("ram", _identity_of(ram.cxl_region), ram.name, _describe(ram.device)))
    return found


def _identity_of(region: CxlRegion) -> str:
    return f"{region.type} {format_serials(sorted(region.serials))}"


def _describe(device: DaxDevice) -> str:
    if device.is_online_as(movable=True):
        return "movable RAM"
    if device.online_blocks and device.online_blocks == len(device.blocks):
        return "RAM that is not all movable"
    return "RAM that is not all online"
