"""What is declared as system RAM: namespaces and whole regions, in one form for the check ram-tier."""

from __future__ import annotations

from typing import Iterator

from ...plugins.module_utils.contracts.checks import Result
from ...plugins.module_utils.contracts.module_reading import DeclaredRam
from ...plugins.module_utils.layout.declared import Layout
from ...plugins.module_utils.matching.audit import Expectation
from ...plugins.module_utils.regions import health
from .facts import Facts

NOT_AT_BOOT = "ram-not-at-boot"  # of all that the audit finds, ram-tier reports this, and layout the rest


def declared_ram(facts: Facts) -> Iterator[DeclaredRam]:
    node = facts.node
    if node.unknown:  # a device that couldn't be read would look like one that is offline
        return
    yield from (_of_namespace(expected, facts) for expected in facts.audit.expectations if expected.system_ram)
    yield from health.declared_ram(node, facts.layout or Layout())


def _of_namespace(expected: Expectation, facts: Facts) -> DeclaredRam:
    namespace = expected.namespace
    device, size = (facts.node.memory.device(namespace.device), namespace.usable) if namespace else (None, 0)
    at_boot = [each for each in expected.shortfalls if each.code == NOT_AT_BOOT]
    problems = tuple(Result("fail", "ram-not-at-boot", each.found, each.remedy) for each in at_boot)
    return DeclaredRam(expected.name, expected.movable, device, size, namespace, boot_problems=problems)
