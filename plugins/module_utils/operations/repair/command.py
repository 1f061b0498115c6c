"""The steps of repair.yml, as the module pmem_repair runs them."""

from __future__ import annotations

import time
from typing import Any, Mapping

from ...adapters import reader
from ...adapters.nvdimm import scrub
from ...base.errors import NodeError
from ...base.units import format_size
from ...contracts import damage
from ...contracts.changes import as_change
from ...contracts.refusals import refused
from ...layout.declared import Layout
from ...model.damage import unallocated_spans
from ...model.node import Node
from ...model.refusal import Refusal
from ...planner.permits.consent import permit_to_clear_errors
from ..entry import enter
from . import clearing, examining, notes
from .planning import obstacles_to_repair, plan_repair

_WAIT_SECONDS, _POLL_SECONDS = 60, 2
_MOST_SHOWN = 100
_PUT_BACK = "restore the namespace that an interrupted repair left unmounted or disabled"


def run_step(parameters: Mapping[str, Any], check_mode: bool) -> dict[str, Any]:
    if parameters["step"] == "wait":  # without the lock: it changes nothing, and may go on for hours
        return _wait_for_scrub()
    done: list[str] = []
    result = enter("repair", parameters, lambda layout: _run(parameters, layout, check_mode, done))
    return {**result, "done": done, **as_change(done)}


def _run(parameters: Mapping[str, Any], layout: Layout, check_mode: bool, done: list[str]) -> dict[str, Any]:
    step = parameters["step"]
    try:
        is_unfinished = clearing.is_unfinished()
        if not check_mode:
            examining.remove_own_mounts()
            clearing.put_back()
        done += [_PUT_BACK] if is_unfinished else []
        node = reader.read_node(find_users=step != "scrub")
        obstacles = obstacles_to_repair(node, layout)
        if obstacles:
            return refused(obstacles)
        if step == "scrub":
            return _start_scrub(check_mode)
        if step == "examine":
            return _examine(node, layout, parameters["search_timeout"], check_mode)
        return _clear(node, layout, parameters["recorded"], check_mode, done)
    except clearing.NeedsRepair as error:
        return refused([Refusal("damaged-filesystem", str(error), error.remedy)])


def _start_scrub(check_mode: bool) -> dict[str, Any]:
    buses = scrub.capable_buses()
    for bus in () if check_mode else buses:
        scrub.start(bus)
    return {"scrubbing": bool(buses) and not check_mode, "can_scrub": bool(buses)}


def _wait_for_scrub() -> dict[str, Any]:
    deadline = time.monotonic() + _WAIT_SECONDS
    while any(map(scrub.is_running, scrub.capable_buses())):
        if time.monotonic() >= deadline:
            return {"scrubbing": True}
        time.sleep(_POLL_SECONDS)
    return {"scrubbing": False}


def _examine(node: Node, layout: Layout, seconds: float, check_mode: bool) -> dict[str, Any]:
    to_clear = [namespace for namespace in node.namespaces if permit_to_clear_errors(node, layout, namespace)]
    found = examining.examine(node, () if check_mode else to_clear, seconds)
    if not check_mode:
        notes.update(found=tuple(found))
    unallocated = [(region.dev, span) for region in node.regions for span in unallocated_spans(region)]
    summary = [each.describe(hit) for each in found for hit in each.hits]
    summary += [
        f"{format_size(span.length)} at byte {span.start} of {dev}: in no namespace" for dev, span in unallocated
    ]
    if len(summary) > _MOST_SHOWN:
        summary[_MOST_SHOWN:] = [f"{len(summary) - _MOST_SHOWN} more are in the damage record on the controller."]
    summary += [
        f"{region.dev} is disabled, so its media errors can't be listed"
        for region in node.regions
        if not region.enabled
    ]
    return {
        "damage": {
            "namespaces": [damage.to_json(each) for each in found],
            "unallocated": [{"region": dev, "offset": span.start, "length": span.length} for dev, span in unallocated],
        },
        "summary": summary or ["No media errors are known."],
        "has_consent": bool(to_clear),
    }


def _clear(node: Node, layout: Layout, stored: list[Any], check_mode: bool, done: list[str]) -> dict[str, Any]:
    try:
        recorded = [damage.from_json(each) for each in stored]
    except ValueError as error:
        raise NodeError(f"`recorded` can't be read: {error}.") from None
    plan = plan_repair(node, layout, recorded)
    if plan.refusals:
        return refused(plan.refusals)
    for step in plan.steps:
        if not check_mode:
            clearing.clear(step)
        done.append(step.describe())
    return {"cleared": {"namespaces": [damage.to_json(step.damage) for step in plan.steps]}, "notices": plan.warnings}
