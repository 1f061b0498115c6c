"""CXL as a region back end."""

from __future__ import annotations

from typing import Hashable

from ...layout.declared import Layout
from ...model.cxl import BACKEND, cxl_of
from ...model.node import Node
from ...planner.permits.consent import Permits
from ...planner.plan import RegionPlan
from ..interface import Backend, BootWork
from . import describing, device_health, erasing, exporting, reading
from .answering import with_answers
from .boot_job import start, stop
from .performing import HANDLERS
from .planning import plan_regions


def plan(node: Node, layout: Layout, permits: Permits) -> RegionPlan:
    if BACKEND not in node.backends and not layout.cxl_regions:
        return RegionPlan()
    has_pmem = any(device.pmem_size for device in cxl_of(node).devices)
    advice = "To use its persistent CXL devices, list them in pmem_cxl_regions." if has_pmem else ""
    return plan_regions(node, layout, permits)._replace(how_to_get_regions=advice)


def answer(node: Node, questions: frozenset[Hashable]) -> Node:
    if BACKEND not in node.backends:
        return node
    return with_answers(node, questions)


CXL = Backend(
    BACKEND,
    reading.read,
    plan,
    answer,
    HANDLERS,
    BootWork(start, stop),
    complete_reading=device_health.add_to,
    volatile_modules=device_health.volatile_modules,
    shortfalls=device_health.region_shortfalls,
    without_regions=device_health.without_regions,
    running_regions=describing.running_regions,
    declared_ram=device_health.declared_ram,
    erasing_obstacles=erasing.obstacles,
    variables=exporting.variables_of,
    topology=describing.topology,
)
