"""The causes of the check performance, which the controller judges from the benchmark's results."""

from __future__ import annotations

from ..entry import Check, Explanation, Family

FAMILY = Family(
    "Performance",
    "benchmarks.md",
    {
        "below-floor": Explanation(
            "A region's bandwidth or latency is worse than your limit in `pmem_benchmark_floors`.",
            "Run `benchmark.yml` again while the node is idle. If it stays slow, look for a hot or worn DIMM with "
            "`pmem-status`, and compare the BIOS power settings with another node's.",
        ),
        "slower-than-peers": Explanation(
            "A region is slower than the median of the nodes with the same hardware, by more than "
            "`pmem_benchmark_tolerance`.",
            "Run `benchmark.yml` again while the node is idle. If it stays slow, look for a hot or worn DIMM with "
            "`pmem-status`, and compare the BIOS power settings with another node's.",
        ),
        "interrupted": Explanation(
            "The benchmark stopped before it had finished.",
            "Run `benchmark.yml` again on this node.",
        ),
        "measurement-failed": Explanation(
            "One or more of the benchmark's measurements failed. The summary has the first error.",
            "Fix what the summary names, and run `benchmark.yml` again.",
        ),
        "not-measured": Explanation(
            "Only the figures of the suite `media` are judged, and it did not measure them for every region. That is "
            "an error if you have set a limit for them.",
            "Run the suite `media`. Each region needs a DAX mount, or a devdax that is named in "
            "`pmem_benchmark_scratch`.",
        ),
        "no-reference": Explanation(
            "There is nothing to compare the node with: no limit is set, and fewer than 3 nodes in this run have the "
            "same hardware.",
            "Set `pmem_benchmark_floors`, or benchmark more nodes in one run.",
        ),
        "emulated": Explanation(
            "The memory is emulated, so its speed says nothing about hardware, and is not judged.",
            "Nothing.",
        ),
        "tiny-profile": Explanation(
            "The profile `tiny` uses so little data that it fits in the CPU's cache, so the speed is not judged.",
            "To judge the speed, set `pmem_benchmark_profile` to `quick` or `full`.",
        ),
        "unreadable-results": Explanation(
            "The benchmark's results are not in a form that this release can read.",
            "Run `benchmark.yml` again on this node.",
        ),
    },
    checks=(Check("performance", order=180, judged_by="controller"),),
    risk="No. These are about speed.",
)
