"""The results for a terminal: the best figure of each series."""

from __future__ import annotations

from typing import Iterator

from ...plugins.module_utils.base.units import format_size
from ...plugins.module_utils.contracts.benchmark import Measurement, Results

_LATENCIES = ("random load", "sequential load", "store and flush")


def summarise(results: Results) -> Iterator[str]:
    if results["emulated"]:
        yield "EMULATED memory: these are not hardware figures."
    elif results["options"]["profile"] == "tiny":
        yield "The tiny profile fits in the CPU's cache: these are not the memory's figures."
    for suite in results["options"]["suites"]:
        yield f"\n{suite}"
        rows = [row for row in results["measurements"] if row["suite"] == suite]
        for key in dict.fromkeys(map(_name, rows)):
            best = max((row for row in rows if _name(row) == key), key=lambda row: row["gb_s"])
            yield f"  {key:<44}{_figure(best)}"
        for entry in results["published"]:
            if entry["suite"] == suite:
                yield f"  Published for such hardware: {entry['text']}. This node: {entry['measured']}."
        for skip in results["not_measured"]:
            if skip["suite"] == suite:
                word = "FAILED" if skip["failed"] else "Not measured"
                yield f"  {word}: {skip['series']}. {skip['reason']} {skip['remedy']}".rstrip()
    yield ""
    yield from results["passed_over"]


def _name(row: Measurement) -> str:
    size = f" of {format_size(row['block'])}" if row["suite"] == "block-size" else ""
    return f"{row['series']}: {row['operation']}{size}"


def _figure(row: Measurement) -> str:
    if row["operation"] in _LATENCIES:
        return f"{row['mean_ns']:8.0f} ns"
    threads = f"{row['threads']} thread{'s' * (row['threads'] > 1)}"
    return f"{row['gb_s']:8.3f} GB/s {row['iops']:>12,.0f} IOPS  at {format_size(row['block'])}, {threads}"
