"""bad-blocks, persistence and numa, which judge a region."""

from __future__ import annotations

from typing import Iterator

from ....plugins.module_utils.base.units import format_size
from ....plugins.module_utils.contracts.checks import Result
from ....plugins.module_utils.model.emulation import is_dram
from ....plugins.module_utils.model.node import BadRange, Region
from ..facts import Facts
from ..result import missing_tool, passed, unprivileged
from .remedies import for_unarmed_modules

_MOST_NAMED, _MOST_RECORDED = 3, 256
_DOMAINS = {
    "cpu_cache": "stores last once they reach the CPU's cache",
    "memory_controller": "stores last once they are flushed to the memory controller",
}


def bad_blocks(region: Region, facts: Facts) -> Result:
    places = [(facts.node.title_of(namespace), bad) for namespace in region.namespaces for bad in namespace.bad_ranges]
    places = places or [(region.dev, bad) for bad in region.bad_ranges]
    if places:
        named = ", ".join(
            f"{format_size(bad.length)} at byte {bad.offset} of {name}" for name, bad in places[:_MOST_NAMED]
        )
        more = f", and {len(places) - _MOST_NAMED} more" if len(places) > _MOST_NAMED else ""
        ranges = [{"in": name, **bad._asdict()} for name, bad in places[:_MOST_RECORDED]]
        evidence = {"count": len(places), "ranges": ranges}
        return Result("fail", "bad-blocks", f"media errors: {named}{more}", " ".join(_repairs(region)), evidence)
    if "ndctl" not in facts.node.host.tools:
        raise missing_tool("ndctl", "ndctl")
    if not facts.privileged:
        raise unprivileged("list media errors")
    if not region.enabled:
        return Result("error", "region-disabled", "a disabled region lists no media errors", enable_remedy(region))
    return passed("no known media errors")


def _repairs(region: Region) -> Iterator[str]:
    yield "The data in those blocks is lost, and reading it raises SIGBUS or EIO."
    damaged = [namespace for namespace in region.namespaces if region.is_damaged_in(namespace)]
    unconfirmed = [n for n in damaged if n.bad_ranges and not any(bad.known_to_bus for bad in n.bad_ranges)]
    clearable = [n for n in damaged if n.bad_ranges and n.mode != "sector" and n not in unconfirmed]
    for namespace in unconfirmed:
        yield (
            f"Only the block device of {namespace.title} lists them, so ndctl can't clear them. To read the list from "
            "the modules again, stop what uses the namespace and unmount it, and run "
            f"`ndctl disable-namespace {namespace.dev} && ndctl enable-namespace {namespace.dev}`."
        )
    if clearable:
        commands = " && ".join(f"ndctl clear-errors {namespace.dev}" for namespace in clearable)
        yield f"Stop what uses the namespace and unmount it, run `{commands}`, and restore its data from a backup."
    for namespace in damaged:
        if namespace not in clearable and namespace not in unconfirmed:
            yield f"Make {namespace.title} again, and restore its data from a backup."
    if not damaged:
        yield "They lie in free space: make a raw namespace of that, and give it to ndctl clear-errors."
    yield f"If more appear, replace {_modules_under(region.bad_ranges) or 'the module'}."


def _modules_under(ranges: tuple[BadRange, ...]) -> str:
    return ", ".join(sorted({module for bad in ranges for module in bad.modules}))


def enable_remedy(region: Region) -> str:
    return f"Run `ndctl enable-region {region.dev}`."


def make_writable(region: Region) -> str:
    return f"Run `echo 0 >/sys/bus/nd/devices/{region.dev}/read_only`."


def persistence(region: Region, facts: Facts) -> Result:
    evidence = {"persistence_domain": region.persistence_domain, "bus": region.bus}
    if is_dram(region, facts.dram_as_pmem):
        remedy = "Use real modules; on a test machine, accept it with --waive persistence."
        return Result(
            "fail", "not-persistent", "this is DRAM set aside by memmap=, and loses its data", remedy, evidence
        )
    if region.read_only:
        remedy = for_unarmed_modules(region, facts.node) or make_writable(region)
        return Result("fail", "region-read-only", "the kernel holds the region read-only", remedy, evidence)
    if region.persistence_domain in _DOMAINS:
        return passed(_DOMAINS[region.persistence_domain]).showing(evidence)
    remedy = "Update the BIOS and turn ADR on; under QEMU, set nvdimm-persistence."
    return Result("warn", "domain-unknown", "the platform doesn't say when a store becomes durable", remedy, evidence)


def numa(region: Region, facts: Facts) -> Result:
    evidence = {"numa_node": region.numa_node, "socket": region.socket}
    if region.numa_node is not None:
        socket = "" if region.socket is None else f", socket {region.socket}"
        return passed(f"local to NUMA node {region.numa_node}{socket}").showing(evidence)
    if facts.numa_nodes == 1:
        return passed("the machine has one NUMA node").showing(evidence)
    remedy = "Turn NUMA on in the BIOS, and update it so that its tables place the region."
    return Result("warn", "numa-unknown", "no NUMA node is known, so work can't be pinned near it", remedy, evidence)
