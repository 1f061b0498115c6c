"""What pmem-bench and the code that starts it agree on."""

from __future__ import annotations

FORMAT = 1
SUITES = ("io-modes", "block-size", "huge-pages", "first-touch", "flush", "log-sync", "numa", "media")
PROFILES = ("quick", "full", "tiny")
RUNS = "/var/lib/daxready/benchmarks"
RESULTS_JSON = "results.json"
RESULTS_CSV = "results.csv"
JOBS = "jobs"
WRONG_USAGE = 2
INCOMPLETE = 3


def describe_progress(done: int, total: int, seconds_left: float) -> str:
    minutes = round(seconds_left / 60)
    if seconds_left < 100:
        left = f"{seconds_left:.0f} s"
    else:
        left = f"{minutes} min" if minutes < 100 else f"{minutes // 60} h {minutes % 60} min"
    return f"{done} of {total} done, about {left} left"
