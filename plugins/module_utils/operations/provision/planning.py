"""What the module pmem_plan does."""

from __future__ import annotations

from typing import Any, Mapping

from ...apply.stage import plan_run
from ...contracts.changes import as_change
from ...layout.declared import Layout
from ...regions.changing import PLANNERS
from . import provisioning


def plan_node(parameters: Mapping[str, Any], check_mode: bool) -> dict[str, Any]:
    def plan(layout: Layout) -> dict[str, Any]:
        limits = provisioning.read_limits(parameters, check_mode)
        node, planned = plan_run(layout, lambda: provisioning.read(layout), PLANNERS, limits)
        return provisioning.summarise(node, layout, planned)

    result = provisioning.under_lock(parameters, plan)
    if "plan" not in result:
        return result
    result["plan"]["dry_run"] = check_mode
    return {**result, **as_change(result["plan"]["steps"] if check_mode else [])}
