"""Checks a directory of benchmark results: complete, well-formed, non-zero, and with every job kept."""

import csv
import json
import sys
from pathlib import Path

directory = Path(sys.argv[1])
results = json.loads((directory / "results.json").read_text())
rows = results["measurements"]

assert (results["format"], results["state"], results["emulated"]) == (1, "finished", True)
assert results["published"] == []
# Not every CPU has AVX-512 or clwb.
assert not [gap for gap in results["not_measured"] if "CPU lacks" not in gap["reason"]], results["not_measured"]
repeats = sum(len(contender["values"]) for answer in results["answers"] for contender in answer["contenders"])
assert len(rows) + repeats == results["progress"]["total"]
assert {entry["suite"] for entry in results["answers"] + results["unanswered"]} == {row["suite"] for row in rows}
assert "fsdax or devdax?" in [answer["question"] for answer in results["answers"]]
assert (results["advice"], results["overwritten"]) == ([], ["scratch"])
assert len({row["suite"] for row in rows}) == 8
assert {row["engine"] for row in rows} == {"probe", "psync", "libpmem", "dev-dax"}
for row in rows:
    assert min(row["iops"], row["gb_s"], row["seconds"]) > 0, row
    assert row["p99_ns"] is None or 0 < row["p50_ns"] <= row["p99_ns"], row
    assert row["engine"] == "probe" or f"ioengine={row['engine']}\n" in (directory / "jobs" / row["job"]).read_text()
assert [figures["region"] for figures in results["figures"] if len(figures) == 5] == [0, 1]

faults = {row["series"]: row["faults"] for row in rows if row["suite"] == "huge-pages"}
assert faults["4 KiB pages"] > 2 * faults["2 MiB pages"], faults

with open(directory / "results.csv", newline="") as table:
    assert [float(line["iops"]) for line in csv.DictReader(table)] == [row["iops"] for row in rows]
