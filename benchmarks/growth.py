"""Times the work that grows with its input, at two sizes. Work that is linear takes as much longer as it is larger."""

from __future__ import annotations

import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Callable

from ansible_collections.daxready.pmem.plugins.module_utils.adapters.damage import extents, file_search
from ansible_collections.daxready.pmem.plugins.module_utils.adapters.mounts import mounts
from ansible_collections.daxready.pmem.plugins.module_utils.layout.variables import parse
from ansible_collections.daxready.pmem.plugins.module_utils.model.node import Host, Namespace, Node, Region, Volume
from ansible_collections.daxready.pmem.plugins.module_utils.planner.node_plan import make_plan

_FILES, _GIB = 10_000, 1 << 30


def seconds_of(work: Callable[[], object]) -> float:
    """The best of three."""
    times = []
    for _repeat in range(3):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def planning(entries: int) -> float:
    """Two regions that have a devdax for each entry."""
    layout = parse(
        {"pmem_namespaces": [{"name": f"app{n}_", "mode": "devdax", "size": "1GiB"} for n in range(entries)]}
    )

    def namespace(region: int, n: int) -> Namespace:
        device, uuid = f"/dev/dax{region}.{n}", f"{region:08x}-0000-4000-8000-{n:012x}"
        made = Namespace(f"namespace{region}.{n}", "devdax", _GIB, _GIB, f"app{n}_{region}", uuid, align=2 << 20)
        return made._replace(device=device, volumes=(Volume(device, _GIB),))

    regions = tuple(
        Region(f"region{index}", entries * _GIB, 0, socket=index, iset_id=index + 1)._replace(
            namespaces=tuple(namespace(index, n) for n in range(entries))
        )
        for index in range(2)
    )
    node = Node(Host("n1", "6.1.0", tools=frozenset({"ndctl"})), regions=regions)
    if make_plan(node, layout).refusals:
        raise SystemExit(make_plan(node, layout).refusals[0])
    return seconds_of(lambda: make_plan(node, layout))


def naming_damage(directory: Path, ranges: int) -> float:
    table, spans = mounts.read(), []
    # With the file that is listed last, so that the search sees them all.
    for name in os.listdir(directory)[:: -(_FILES // ranges)]:
        with open(directory / name, "rb") as file:
            spans.append(next(extents.of_file(file.fileno())).span)
    mount = next(each for each in table if each.path == str(directory))
    return seconds_of(lambda: file_search.search(mount, spans, table, time.monotonic() + 600))


def main() -> None:
    print("| work | small | large | times as long |\n|---|---|---|---|")

    def show(work: str, small: float, large: float) -> None:
        print(f"| {work} | {small:.3f} s | {large:.3f} s | {large / small:.1f} |", flush=True)

    show("Planning 50 and 500 entries", planning(50), planning(500))
    with tempfile.TemporaryDirectory() as name:
        image, directory = Path(name, "image"), Path(name, "mount")
        directory.mkdir()
        subprocess.run(["mkfs.xfs", "-q", "-d", f"file,name={image},size=1g"], check=True)
        subprocess.run(["mount", "-o", "loop", image, directory], check=True)
        try:
            for number in range(_FILES):
                (directory / str(number)).write_bytes(b"x")
            os.sync()
            show(
                "Naming 1 and 500 damaged files among 10,000",
                naming_damage(directory, 1),
                naming_damage(directory, 500),
            )
        finally:
            subprocess.run(["umount", directory], check=True)


if __name__ == "__main__":
    main()
