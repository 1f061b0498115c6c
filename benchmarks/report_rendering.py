"""Times the fleet report for 100 and 1,000 generated nodes: judging them, and writing every file.

PYTHONPATH=collections .venv/bin/python -m benchmarks.report_rendering [DIRECTORY]
"""

from __future__ import annotations

import argparse
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from ansible_collections.daxready.pmem.plugins.plugin_utils.report.files import PAGE, write_report
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.fleet import Fleet
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.judging import judge_fleet

from .generated_nodes import TIME, fleet_facts

SMALL, LARGE = 100, 1000
REPEATS = 5
CLOCKS = {"elapsed": time.perf_counter, "CPU": time.process_time}


def measure(directory: Path) -> None:
    fleets = {size: fleet_facts(size) for size in (SMALL, LARGE)}
    seconds: dict[tuple[str, int], list[float]] = defaultdict(list)
    for _ in range(REPEATS):
        for size, facts in fleets.items():
            starts = {name: clock() for name, clock in CLOCKS.items()}
            write_report(Fleet(judge_fleet(facts), TIME), directory / str(size))
            for name, clock in CLOCKS.items():
                seconds[name, size].append(clock() - starts[name])
    print(f"Medians of {REPEATS} interleaved repeats, with their range")
    for name in CLOCKS:
        for size in fleets:
            times = seconds[name, size]
            print(f"{name}, {size:,} nodes: {median(times):.2f} s ({min(times):.2f} to {max(times):.2f})")
        print(f"{name}, ratio: {median(seconds[name, LARGE]) / median(seconds[name, SMALL]):.1f}")
    print(f"The page of {LARGE:,} nodes is {(directory / str(LARGE) / PAGE).stat().st_size / 1e6:.1f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", nargs="?", type=Path, help="keep the reports here")
    with tempfile.TemporaryDirectory() as scratch:
        measure(parser.parse_args().directory or Path(scratch))


if __name__ == "__main__":
    main()
