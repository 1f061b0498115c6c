"""From what a node has, and the suites that are asked for, to what will be measured and what can't be."""

from __future__ import annotations

from typing import Sequence

from ...plugins.module_utils.base.units import format_size
from ...plugins.module_utils.contracts.benchmark import Suite
from ...plugins.module_utils.contracts.benchmark_suites import DESCRIPTIONS
from . import plans
from .bench import FREE_SOME_SPACE, Bench
from .points import Point, Skipped

_ENGINE_PACKAGES = {"psync": "fio", "libpmem": "fio-engine-libpmem", "dev-dax": "fio-engine-dev-dax"}


def plan(bench: Bench, suites: Sequence[Suite]) -> tuple[list[Point], list[Skipped]]:
    steps = [_if_possible(bench, step) for suite in suites for step in _steps(bench, suite)]
    skipped = dict.fromkeys(step for step in steps if isinstance(step, Skipped))
    return [step for step in steps if isinstance(step, Point)], list(skipped)


def _steps(bench: Bench, suite: Suite) -> plans.Steps:
    for workspace in bench.workspaces:
        if (workspace.is_named or workspace.is_compared) and not bench.has_room(workspace):
            reason = f"It has no room for a working set of {format_size(max(bench.least_room, workspace.align))}."
            yield Skipped(suite, workspace.name, reason, FREE_SOME_SPACE)
    yield from getattr(plans, suite.replace("-", "_"))(bench)


def _if_possible(bench: Bench, step: Point | Skipped) -> Point | Skipped:
    if isinstance(step, Skipped):
        return step
    if step.engine in bench.absent:
        reason = "It needs a program that is not installed, and the benchmark doesn't install that one."
        return Skipped(step.suite, step.series, reason, f"Install {bench.absent[step.engine]}.")
    if DESCRIPTIONS[step.suite].uses_fio and step.engine not in bench.engines:
        if not bench.engines:
            return Skipped(step.suite, step.series, "fio is not installed.", "Install fio.")
        remedy = f"Install {_ENGINE_PACKAGES[step.engine]}, or a fio that was built with it."
        return Skipped(step.suite, step.series, f"fio has no engine {step.engine}.", remedy)
    for group in step.groups:
        if len(group.cpus) * group.length > group.workspace.room:
            threads = f"{len(group.cpus)} threads of " if len(group.cpus) > 1 else ""
            reason = f"{group.workspace.name} has no room for {threads}{format_size(group.length)}."
            return Skipped(step.suite, step.series, reason, "Use a larger namespace, or free some space.")
    return step
