"""Generated benchmark results for two-socket Optane servers. The figures are made up, near the published ones."""

import random

from ansible_collections.daxready.pmem.plugins.module_utils.contracts.benchmark import FORMAT
from ansible_collections.daxready.pmem.plugins.module_utils.contracts.benchmark_suites import DEFAULT_SUITES
from ansible_collections.daxready.pmem.plugins.module_utils.contracts.benchmark_wording import region_name
from ansible_collections.daxready.pmem.validation.pmem_bench import profiles, published, results, runner, suites
from ansible_collections.daxready.pmem.validation.pmem_bench.bench import Bench
from ansible_collections.daxready.pmem.validation.pmem_bench.hardware import Processor
from ansible_collections.daxready.pmem.validation.pmem_bench.workspaces import Workspace

GIB = 1 << 30
XEON = Processor("Xeon 8260", {0: tuple(range(24)), 1: tuple(range(24, 48))}, 36 << 20, "off", "performance", True)
METHODS = ["stream-avx512", "stream-avx", "stream-sse2", "flush-clwb", "flush-clflushopt", "flush-clflush"]
DEVS = ("region1", "region0")  # the kernel's numbers needn't be the inventory's
WORKSPACES = [
    *(Workspace(kind, kind, f"/mnt/{kind}", 70 * GIB, 0, 0) for kind in ("sector", "cached", "devdax")),
    *(Workspace("dax", f"data{index}", f"/mnt/data{index}", 150 * GIB, index, index) for index in (0, 1)),
]
WORKSPACES = [each._replace(region_name=region_name(each.region, DEVS[each.region])) for each in WORKSPACES]
SSD = Workspace("cached", "/srv (ext4)", "/srv", 200 * GIB, is_compared=True)
FOLDED = "probe 40\nprobe;asm_exc_page_fault;handle_mm_fault 45\nprobe;asm_exc_page_fault 5\nprobe;madvise 10\n"


def server(**changes):
    engines = ("psync", "libpmem", "dev-dax")
    return Bench(profiles.QUICK, XEON, WORKSPACES, (0, 1), engines, METHODS, 180 * GIB)._replace(**changes)


def generated(seed=0, speeds=(1, 1), bench=None, chosen=DEFAULT_SUITES, measure=None, emulated=False):
    """`speeds` scales each region's memory; every measurement has 3% of noise. `measure` gives other figures."""
    noise, bench = random.Random(seed), bench or server()
    points, skipped = suites.plan(bench, chosen)
    document = {
        "format": FORMAT,
        "host": f"node{seed}",
        "started": "2025-01-01T00:00:00Z",
        "emulated": emulated,
        "options": {"profile": bench.profile.name, "suites": list(chosen)},
        "hardware": {
            **dict(cpu=XEON.model, cascade_lake=True, cores=48, hyper_threading="off", governor="performance"),  # noqa: C408
            "regions": [{"dev": dev, "size": 756 * GIB, "modules": 6, "optane": True} for dev in DEVS],
        },
        "not_measured": [skip._asdict() for skip in skipped],
        "stacks": {f"{point.file_stem}.folded": FOLDED for point in points if point.engine == "perf"},
        **{key: [] for key in ("measurements", "passed_over", "answers", "advice", "overwritten")},
    }
    measure = measure or (lambda point: _figures(point, speeds, noise))
    runner.Series(bench, document, measure, save=lambda: None, say=lambda _line: None).take(points)
    figures = results.judged_figures(document["measurements"])
    return {**document, "figures": figures, "published": published.beside(document)}


def _figures(point, speeds, noise):
    region = point.groups[0].workspace.region
    speed = (0.02 if point.workspace.is_compared else 3 if region is None else speeds[region]) * noise.uniform(
        0.97, 1.03
    )
    speed /= 1 + sum(point.series.encode()) % 7 / 4 * (point.suite != "media")
    nanoseconds = (280 + point.block / 2.5) / speed
    ceiling = (39.4e9 if point.operation == "read" else 13.9e9) * speed * len(point.groups) / (point.block or 1 << 20)
    return {
        "operations": round(min(point.threads * 1e9 / nanoseconds, ceiling)),
        "seconds": 1.0,
        **{name: nanoseconds * factor for name, factor in (("mean_ns", 1), ("p50_ns", 0.9), ("p99_ns", 2.5))},
        "user_seconds": point.threads * min(speed, 1) * 0.9,
        "system_seconds": point.threads * (1 - min(speed, 1) * 0.9),
        **({"folded": FOLDED, "fault_share": 0.5} if point.engine == "perf" else {}),
    }
