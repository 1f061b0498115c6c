"""The results, as JSON and CSV."""

from __future__ import annotations

import csv
import io
import json
import os
import time
from typing import Any, Mapping, Sequence

from ...plugins.module_utils.base.atomic import replace_text
from ...plugins.module_utils.base.errors import NodeError
from ...plugins.module_utils.base.units import GIB
from ...plugins.module_utils.contracts.benchmark import FORMAT, RESULTS_CSV, RESULTS_JSON
from ...plugins.module_utils.model.node import Node
from . import published
from .hardware import Processor
from .points import Point

_AS_MEASURED = ("mean_ns", "p50_ns", "p99_ns", "p999_ns", "user_seconds", "system_seconds", "faults", "method", "job")
_COLUMNS = (
    *("format", "host", "emulated", "profile", "suite", "series", "operation", "targets", "regions", "engine"),
    *("threads", "block", "working_set", "seconds", "iops", "gb_s", "gib_s", *_AS_MEASURED),
)
# The figures that `performance` judges: which operation of the suite `media` gives each, and in which column.
_JUDGED = {
    "read_gb_s": ("read", "gb_s"),
    "write_gb_s": ("write", "gb_s"),
    "read_latency_ns": ("random load", "mean_ns"),
    "write_latency_ns": ("store and flush", "mean_ns"),
}


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def is_emulated(node: Node) -> bool:
    """A virtual machine's memory, the kernel's simulator, or DRAM that memmap= set aside."""
    return bool(node.host.hypervisor) or any((r.bus or "").startswith(("nfit_test", "e820")) for r in node.regions)


def describe_hardware(node: Node, processor: Processor) -> dict[str, Any]:
    return {
        "cpu": processor.model,
        "cascade_lake": processor.is_cascade_lake,
        "cores": processor.core_count,
        "cache": processor.cache,
        "hyper_threading": processor.hyper_threading,
        "governor": processor.governor,
        "hypervisor": node.host.hypervisor,
        "regions": [
            {
                "dev": region.dev,
                "socket": region.socket,
                "numa_node": region.numa_node,
                "size": region.size,
                "modules": len(region.modules),
                "optane": any(module.is_optane for module in node.modules_of(region)),
            }
            for region in node.regions
        ],
    }


def measurement(point: Point, figures: Mapping[str, Any]) -> dict[str, Any]:
    if not figures["operations"] or figures["seconds"] <= 0:
        raise NodeError("not one operation finished in the time allowed")
    rate = figures["operations"] / figures["seconds"]
    row = {
        "suite": point.suite,
        "series": point.series,
        "operation": point.operation,
        "targets": [group.workspace.name for group in point.groups],
        "regions": [group.workspace.region for group in point.groups if group.workspace.region is not None],
        "engine": point.engine,
        "threads": point.threads,
        "block": point.block,
        "working_set": point.working_set,
        "seconds": figures["seconds"],
        "iops": rate,
        "gb_s": rate * point.block / 1e9,
        "gib_s": rate * point.block / GIB,
        **{name: figures.get(name) for name in _AS_MEASURED},
    }
    return {name: float(f"{value:.5g}") if isinstance(value, float) else value for name, value in row.items()}


def judged_figures(measurements: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """For each region. A bandwidth is the best over the thread counts."""
    by_region: dict[int, dict[str, Any]] = {}
    for row in measurements:
        for name, (operation, column) in _JUDGED.items():
            if (row["suite"], row["operation"]) == ("media", operation) and row["regions"]:
                figures = by_region.setdefault(row["regions"][0], {"region": row["regions"][0]})
                figures[name] = max(figures.get(name, 0), row[column])
    return list(by_region.values())


def save(results: dict[str, Any], directory: str) -> None:
    """The JSON comes last, since it is what says that the run has ended."""
    results.update(updated=now(), figures=judged_figures(results["measurements"]), published=published.beside(results))
    replace_text(os.path.join(directory, RESULTS_CSV), as_csv(results))
    replace_text(os.path.join(directory, RESULTS_JSON), json.dumps(results) + "\n")


def as_csv(results: Mapping[str, Any]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, _COLUMNS, lineterminator="\n")
    writer.writeheader()
    common = {
        "format": FORMAT,
        "host": results["host"],
        "emulated": json.dumps(results["emulated"]),
        "profile": results["options"]["profile"],
    }
    writer.writerows(
        {name: _cell(value) for name, value in {**common, **row}.items()} for row in results["measurements"]
    )
    return text.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, list):
        value = " ".join(map(str, value))
    # A spreadsheet would run a name that starts like a formula.
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value
