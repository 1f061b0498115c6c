"""Measures the fleet report of generated nodes: the time to judge them and write every file, and the files' sizes.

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
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.history.history_file import HISTORY
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.outcomes.fleet import Fleet
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.outcomes.from_facts import judge_fleet

from .generated_nodes import TIME, fleet_facts

SMALL, LARGE, HUGE = 100, 1000, 10_000
REPEATS = 5
CLOCKS = {"elapsed": time.perf_counter, "CPU": time.process_time}


def measure_time(directory: Path) -> None:
    fleets = {size: fleet_facts(size) for size in (SMALL, LARGE)}
    seconds: dict[tuple[str, int], list[float]] = defaultdict(list)
    for repeat in range(REPEATS):
        for size, facts in fleets.items():
            for own in facts.values():
                if own["pmem_certificate"]:
                    own["pmem_certificate"]["seconds"] = repeat  # as after a real run, its file has to be written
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


def measure_size(directory: Path, sockets: int) -> None:
    report = directory / f"{HUGE}-of-{sockets}-sockets"
    write_report(Fleet(judge_fleet(fleet_facts(HUGE, sockets)), TIME), report)
    page, history = ((report / name).stat().st_size / 1e6 for name in (PAGE, HISTORY))
    print(f"{HUGE:,} nodes of {sockets} sockets: the page is {page:.1f} MB, and the history {history:.1f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", nargs="?", type=Path, help="keep the reports here")
    with tempfile.TemporaryDirectory() as scratch:
        directory = parser.parse_args().directory or Path(scratch)
        measure_time(directory)
        for sockets in (2, 4):
            measure_size(directory, sockets)


if __name__ == "__main__":
    main()
