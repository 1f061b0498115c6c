"""The suite media on system RAM."""

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.contracts.benchmark_wording import caution
from ansible_collections.daxready.pmem.plugins.module_utils.model.node import BadRange
from ansible_collections.daxready.pmem.plugins.plugin_utils import performance
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.charts import section as charts
from ansible_collections.daxready.pmem.validation.common import numa_nodes
from ansible_collections.daxready.pmem.validation.common.numa_nodes import NumaNode
from ansible_collections.daxready.pmem.validation.pmem_bench import ram_tiers, results, suites
from benchmark_results import XEON, generated, server
from pictured_node import GIB
from pictured_ram import OWN_NODE, RAM_NAMESPACE, cxl_facts, in_zones, ram_facts

SMALL_CACHE = XEON._replace(cache=1 << 20)


@pytest.fixture(autouse=True)
def numa(monkeypatch):
    found = {0: NumaNode(0, 64 * GIB, 32 * GIB), 1: NumaNode(1, 64 * GIB, 32 * GIB), 2: OWN_NODE}
    monkeypatch.setattr(numa_nodes, "read", found.get)
    monkeypatch.setattr(numa_nodes, "nearest", lambda *_: 1)
    return found


def bench_of(facts, targets=(), **changes):
    tiers, mixed = ram_tiers.find(facts.node, SMALL_CACHE, targets), ram_tiers.mixed_numa_nodes(facts.node)
    settings = {"workspaces": [], "regions": range(len(facts.node.regions)), **changes}
    return server(processor=SMALL_CACHE, ram_tiers=tiers, mixed_numa_nodes=mixed, **settings)


@pytest.mark.parametrize(("facts", "name", "near"), [(ram_facts(), "tier0", 0), (cxl_facts(), "far", 1)])
def test_the_tier_and_the_nearest_dram_are_measured_by_the_same_cores(facts, name, near):
    points, skipped = suites.plan(bench_of(facts), ["media"])
    placed = {(point.target, point.options[point.options.index("--memory-node") + 1]) for point in points}
    assert (placed, skipped) == ({(name, "2"), ("DRAM", str(near))}, [])
    assert {cpu for point in points for cpu in point.groups[0].cpus} == set(XEON.cores[near])
    assert max(point.working_set for point in points if point.target == name) <= OWN_NODE.free // 4


def test_its_answers_stand_beside_those_of_a_dax_mount():
    result = generated(bench=bench_of(ram_facts(), workspaces=server().workspaces, regions=(0, 1)), chosen=["media"])
    sides = {answer["question"]: {each["name"] for each in answer["contenders"]} for answer in result["answers"]}
    assert sides["How does a load from the RAM tier compare?"] == {"DRAM", "RAM tier on tier0"}
    assert sides["How does reading the RAM tier compare?"] == {"DRAM", "RAM tier on tier0"}
    assert "RAM tier on tier0" not in sides["How does a load compare with DRAM?"]
    assert [answer for answer in result["answers"] if "NUMA node" in answer["conditions"]] == []
    assert "on tier0 in NUMA node 2" in charts.node_section(result)


@pytest.mark.parametrize(
    ("facts", "change", "reason"),
    [
        (ram_facts(in_zones(None)), {"total": 0}, "offline"),
        (ram_facts(), {"total": 8 * GIB}, "also has DRAM"),
        (ram_facts(), {"is_allowed": False}, "cpuset"),
        (ram_facts(), {"free": 1 << 20}, "Too little"),
        (ram_facts(namespace=RAM_NAMESPACE._replace(bad_ranges=(BadRange(0, 512),))), {}, "bad blocks"),
    ],
)
def test_a_tier_that_cannot_be_told_apart_or_used_is_not_measured(numa, facts, change, reason):
    numa[2] = OWN_NODE._replace(**change)
    points, (skip,) = suites.plan(bench_of(facts), ["media"])
    assert (points, reason in skip.reason) == ([], True)


def test_slower_ram_is_never_measured_as_dram():
    points, skipped = suites.plan(server(mixed_numa_nodes=frozenset({0})), ["media"])
    assert {point.workspace.numa_node for point in points if point.target == "DRAM"} == {1}
    assert [skip.series for skip in skipped] == ["DRAM beside region 0"]
    node = ram_facts().node
    assert ram_tiers.free_dram(node) == node.host.memory_available - OWN_NODE.free


def test_with_targets_a_tier_is_measured_only_if_it_is_named():
    assert [len(bench_of(ram_facts(), [word]).ram_tiers) for word in ("tier0", "/dev/dax0.0", "/mnt/x")] == [1, 1, 0]


def test_an_emulated_cxl_tier_gives_no_hardware_figures():
    node = cxl_facts().node
    node = node._replace(host=node.host._replace(hypervisor="QEMU"))
    assert (results.is_emulated(node, False), results.is_emulated(cxl_facts().node, False)) == (True, False)
    result = generated(bench=bench_of(cxl_facts()), chosen=["media"], emulated=True)
    result["hardware"] = results.describe_hardware(node, XEON, {})
    assert caution(result).startswith("Emulated")
    assert (result["advice"], performance.judge({"n": result}, {})["n"]["cause"]) == ([], "emulated")
