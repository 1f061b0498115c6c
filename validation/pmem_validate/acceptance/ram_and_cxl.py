"""System RAM and CXL regions before the reboot, and how they compare after it. The kernel forgets both."""

from __future__ import annotations

from typing import Iterator, NamedTuple, Sequence

from ....plugins.module_utils.contracts.causes import Cause
from ....plugins.module_utils.contracts.checks import Result
from ....plugins.module_utils.model.cxl import CxlRegion, cxl_of, describe_geometry, format_serials
from ....plugins.module_utils.model.identity import lasting_id
from ....plugins.module_utils.model.node import Node
from ....plugins.module_utils.model.ram import DaxDevice
from ...common.dax_devices import used_as_ram
from ..result import passed

_REMEDY = "The journal of the units daxready-ram and daxready-cxl shows why. Declare it, and run site.yml."


class SetUp(NamedTuple):
    kind: str  # ram or cxl
    identity: str  # lasts through a boot
    title: str
    description: str


def take(node: Node) -> list[SetUp]:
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


def compare(before: Sequence[SetUp], node: Node) -> Iterator[tuple[str, Result]]:
    now = {(each.kind, each.identity): each.description for each in take(node)}
    for kind, identity, title, was in before:
        came_back = now.get((kind, identity))
        if came_back == was:
            yield title, passed(f"it is again {was}")
            continue
        cause: Cause = "ram-not-at-boot" if kind == "ram" else "cxl-not-at-boot"
        ending = f"came back as {came_back}" if came_back else "did not come back like that"
        yield title, Result("fail", cause, f"it was {was}, and {ending}", _REMEDY)


def is_all_back(before: Sequence[SetUp], node: Node) -> bool:
    return all(result.status == "pass" for _title, result in compare(before, node))


def _identity_of(region: CxlRegion) -> str:
    return f"{region.type} {format_serials(sorted(region.serials))}"


def _describe(device: DaxDevice) -> str:
    if device.is_online_as(movable=True):
        return "movable RAM"
    if device.online_blocks and device.online_blocks == len(device.blocks):
        return "RAM that is not all movable"
    return "RAM that is not all online"
