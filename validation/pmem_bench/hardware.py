"""The processor, and the settings that a result depends on."""

from __future__ import annotations

import os
import re
from typing import Mapping, NamedTuple

from ...plugins.module_utils.base.files import list_directory, read_attribute
from ...plugins.module_utils.base.units import KIB


class Processor(NamedTuple):
    model: str
    cores: Mapping[int | None, tuple[int, ...]]  # by NUMA node, one CPU of each core that this process may use
    cache: int = 0  # the last level
    hyper_threading: str = "unknown"
    governor: str = "unknown"
    is_cascade_lake: bool = False  # the only processor that takes first-generation Optane

    @property
    def core_count(self) -> int:
        return sum(map(len, self.cores.values()))

    def near(self, numa_node: int | None) -> tuple[int | None, ...]:
        """Where to run for memory on a NUMA node. None is an unpinned thread, for when its cores are unknown."""
        return (numa_node is not None and self.cores.get(numa_node)) or (None,) * self.core_count


def read_processor(root: str = "", allowed: set[int] | None = None) -> Processor:
    cpus = f"{root}/sys/devices/system/cpu"
    usable = sorted(allowed or os.sched_getaffinity(0))
    first_of_core: dict[str, int] = {}
    for cpu in usable:
        first_of_core.setdefault(read_attribute(f"{cpus}/cpu{cpu}/topology/thread_siblings_list") or str(cpu), cpu)
    cores: dict[int | None, tuple[int, ...]] = {}
    for cpu in first_of_core.values():
        links = (name for name in list_directory(f"{cpus}/cpu{cpu}") if re.fullmatch(r"node\d+", name))
        node = next((int(name[len("node") :]) for name in links), None)
        cores[node] = (*cores.get(node, ()), cpu)
    caches = f"{cpus}/cpu{usable[0]}/cache"
    sizes = (read_attribute(f"{caches}/{index}/size") or "0" for index in list_directory(caches))
    governors = {read_attribute(f"{cpus}/cpu{cpu}/cpufreq/scaling_governor") or "none" for cpu in usable}
    first_cpu = (read_attribute(f"{root}/proc/cpuinfo") or "").split("\n\n")[0]
    info = dict(re.findall(r"^([\w ]+?)\s*: (.*)", first_cpu, re.MULTILINE))
    return Processor(
        model=info.get("model name", "unknown"),
        cores=cores,
        cache=max((int(size.rstrip("K")) * KIB for size in sizes), default=0),
        hyper_threading={"0": "off", "1": "on"}.get(read_attribute(f"{cpus}/smt/active") or "", "unknown"),
        governor=", ".join(sorted(governors)),
        is_cascade_lake=(info.get("cpu family"), info.get("model")) == ("6", "85")
        and info.get("stepping") in ("5", "6", "7"),
    )
