"""Times the fleet report for 100 and 1,000 generated nodes: judging them, and writing every file.

PYTHONPATH=collections .venv/bin/python -m benchmarks.report_rendering [DIRECTORY]
"""

from __future__ import annotations

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from ansible_collections.daxready.pmem.plugins.plugin_utils.report.files import PAGE, write_report
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.fleet import Fleet
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.judging import judge_fleet

from .generated_nodes import TIME, fleet_facts

SMALL, LARGE = 100, 1000
REPEATS = 5


def measure(directory: Path) -> None:
    fleets = {size: fleet_facts(size) for size in (SMALL, LARGE)}
    seconds: dict[int, list[float]] = {size: [] for size in fleets}
    for _ in range(REPEATS):
        for size, facts in fleets.items():
            start = time.perf_counter()
            write_report(Fleet(judge_fleet(facts), TIME), directory / str(size))
            seconds[size].append(time.perf_counter() - start)
    for size, times in seconds.items():
        megabytes = (directory / str(size) / PAGE).stat().st_size / 1e6
        spread = f"{min(times):.2f} to {max(times):.2f}"
        print(f"{size:>5,} nodes: {statistics.median(times):.2f} s ({spread}), a page of {megabytes:.1f} MB")
    ratio = statistics.median(seconds[LARGE]) / statistics.median(seconds[SMALL])
    print(f"ratio: {ratio:.1f}, from the medians of {REPEATS} interleaved repeats")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", nargs="?", type=Path, help="keep the reports here")
    with tempfile.TemporaryDirectory() as scratch:
        measure(parser.parse_args().directory or Path(scratch))


if __name__ == "__main__":
    main()
