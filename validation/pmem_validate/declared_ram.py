"""What is declared as system RAM: namespaces and CXL regions, in one form for the check ram-tier."""

from __future__ import annotations

from typing import Iterator, NamedTuple

from ...plugins.module_utils.contracts.checks import Result
from ...plugins.module_utils.layout.declared import SYSTEM_RAM
from ...plugins.module_utils.matching.audit import Expectation
from ...plugins.module_utils.model.cxl import cxl_of
from ...plugins.module_utils.model.node import Namespace
from ...plugins.module_utils.model.ram import DaxDevice
from .facts import Facts

NOT_AT_BOOT = "ram-not-at-boot"  # of all that the audit finds, ram-tier reports this, and layout the rest


class DeclaredRam(NamedTuple):
    name: str
    movable: bool
    device: DaxDevice | None = None
    size: int = 0  # what the device should offer
    namespace: Namespace | None = None
    is_ordinary_ram: bool = False  # the firmware gave this CXL region to Linux, and it has never had a dax device
    boot_problems: tuple[Result, ...] = ()  # those of a CXL region are under layout, since it is assembled as a whole


def declared_ram(facts: Facts) -> Iterator[DeclaredRam]:
    node = facts.node
    if node.unknown:  # a device that couldn't be read would look like one that is offline
        return
    yield from (_of_namespace(expected, facts) for expected in facts.audit.expectations if expected.system_ram)
    yield from _of_cxl_regions(facts)


def _of_cxl_regions(facts: Facts) -> Iterator[DeclaredRam]:
    """A key that is left out keeps its stored value. The check layout fails a declared region that isn't stored."""
    cxl = cxl_of(facts.node)
    entries = {entry.name: entry for entry in facts.layout.cxl_regions or ()} if facts.layout else {}
    for assembly in cxl.stored:
        entry, region = entries.get(assembly.name), cxl.region_of(assembly)
        mode = entry.mode if entry and entry.mode else assembly.mode
        movable = entry.movable if entry and entry.movable is not None else assembly.movable
        if mode == SYSTEM_RAM and not (entry and entry.absent):
            device, size = (facts.node.memory.device(region.dax), region.size) if region else (None, 0)
            is_ordinary = region is not None and region.maker != "daxready" and not region.dax and movable is None
            yield DeclaredRam(assembly.name, movable is not False, device, size, is_ordinary_ram=is_ordinary)


def _of_namespace(expected: Expectation, facts: Facts) -> DeclaredRam:
    namespace = expected.namespace
    device, size = (facts.node.memory.device(namespace.device), namespace.usable) if namespace else (None, 0)
    at_boot = [each for each in expected.shortfalls if each.code == NOT_AT_BOOT]
    problems = tuple(Result("fail", "ram-not-at-boot", each.found, each.remedy) for each in at_boot)
    return DeclaredRam(expected.name, expected.movable, device, size, namespace, boot_problems=problems)
