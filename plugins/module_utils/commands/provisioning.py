"""What pmem_plan and pmem_apply share: the lock, the picture, and a plan as a module's result."""

from __future__ import annotations

import os
from typing import Any, Callable, Mapping, Sequence

from ..adapters import state
from ..apply.full_read import ReadLimits, StillReading
from ..base.errors import InputError, NodeError
from ..base.files import BOOT_ID, read_attribute
from ..layout.declared import Layout
from ..layout.variables import parse
from ..matching.audit import audit
from ..model.node import Node
from ..planner.plan import STAGES, Plan
from .reading import read_node, with_surroundings

ARGUMENTS = {
    "variables": {"type": "dict", "default": {}},
    "teardown": {"type": "bool", "default": False},
    "controller_boot_id": {"type": "str"},
    "pause_after": {"type": "float"},
    "resumes": {"type": "bool", "default": False},
}


def under_lock(parameters: Mapping[str, Any], work: Callable[[Layout], dict[str, Any]]) -> dict[str, Any]:
    """A failure comes back as a result with `failed` and `outcome`."""
    try:
        layout = parse(parameters["variables"])
    except InputError as error:
        return refused(error.problems)
    if os.geteuid():
        return refused(["Reading and changing persistent memory needs root. Use become."])
    on_controller = parameters["controller_boot_id"] == read_attribute(BOOT_ID)
    os.umask(0o022)
    try:
        with state.node_lock(layout.lock_timeout):
            return work(layout._replace(teardown=parameters["teardown"], on_controller=on_controller))
    except StillReading as reading:
        return {"reading": {"done": reading.done, "total": reading.total}}
    except (NodeError, OSError) as error:
        return {"failed": True, "outcome": "error", "msg": str(error)}


def read_limits(parameters: Mapping[str, Any], check_mode: bool = False) -> ReadLimits:
    return ReadLimits(parameters["pause_after"], parameters["resumes"], may_count=not check_mode)


def read(layout: Layout) -> Node:
    return with_surroundings(read_node(with_sensors=False), layout)


def refused(reasons: Sequence[object]) -> dict[str, Any]:
    return {"failed": True, "outcome": "refused", "msg": "\n".join(str(reason).strip() for reason in reasons)}


def summarise(node: Node, layout: Layout, plan: Plan) -> dict[str, Any]:
    if plan.refusals:
        return {**refused(plan.refusals), "codes": sorted({refusal.code for refusal in plan.refusals})}
    steps = [f"install the packages with {', '.join(plan.missing_tools)}"] if plan.missing_tools else []
    for stage in STAGES:
        steps += [step.action.describe() + " (estimated)" * step.estimated for step in plan.of_stage(stage)]
        if stage == "regions" and plan.needs_reboot:
            steps.append("reboot" if layout.allow_reboot == "yes" else "stop, until someone reboots the node")
    warnings = list(plan.warnings)
    if plan.unused_consent:
        warnings.append(
            f"pmem_allow_destroy names {', '.join(plan.unused_consent)}, which this run doesn't need. Take it out."
        )
    summary = {
        "steps": steps,
        "stages": {stage: len(plan.of_stage(stage)) for stage in STAGES},
        "warnings": warnings,
        "missing_tools": list(plan.missing_tools),
        "family": node.host.family,
        "needs_reboot": plan.needs_reboot,
        "allow_reboot": layout.allow_reboot,
        "boot_id": node.host.boot_id,
        "is_controller": layout.on_controller,
    }
    return {"plan": summary, "devices": devices(node, layout)}


def devices(node: Node, layout: Layout) -> list[dict[str, Any]]:
    """The fact pmem_devices."""
    listed = []
    for expected in audit(node, layout).expectations:
        namespace, volume = expected.namespace, expected.volume
        if namespace:
            mounted = [mount.path for mount in volume.mounts] if volume else []
            region = node.region_of(namespace)
            listed.append(
                {
                    "name": expected.name,
                    "uuid": namespace.listed_uuid,
                    "mode": namespace.mode,
                    "device": volume.device if volume else namespace.device,
                    "link": f"/dev/daxready/{expected.name}" if expected.name in node.links else None,
                    "socket": region.socket,
                    "numa_node": region.numa_node,
                    "mount": expected.mount if expected.mount in mounted else next(iter(mounted), None),
                    "size": namespace.usable,
                }
            )
    return listed
