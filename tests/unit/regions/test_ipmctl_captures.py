"""Reading what ipmctl printed on real Optane servers."""

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.adapters.nvdimm import ndctl
from ansible_collections.daxready.pmem.plugins.module_utils.base.commands import Completed
from ansible_collections.daxready.pmem.plugins.module_utils.model.node import Node
from ansible_collections.daxready.pmem.plugins.module_utils.operations import info
from ansible_collections.daxready.pmem.plugins.module_utils.planner.draft import Draft
from ansible_collections.daxready.pmem.plugins.module_utils.planner.plan import RegionPlan
from ansible_collections.daxready.pmem.plugins.module_utils.regions import health
from ansible_collections.daxready.pmem.plugins.module_utils.regions.optane import backend, ipmctl
from ansible_collections.daxready.pmem.plugins.module_utils.regions.optane import ipmctl_output as output
from ansible_collections.daxready.pmem.plugins.module_utils.regions.optane.model import Capabilities, Sensors
from optane_server import GIB, layout

MACHINE_A = {
    "-dimm": "a-show-a-dimm.xml",
    "-region": "a-show-region.xml",
    "-goal": "a-show-goal-none.xml",
    "-capabilities": "a-show-capabilities.xml",
    "-sensor": "a-show-sensor.xml",
    "-socket": "a-show-socket.xml",
}


def plan_goals(node, declared):
    return backend.plan(node, declared, Draft(node, declared).permits)


@pytest.fixture
def captured(captures):
    return lambda name: (captures / "ipmctl" / name).read_text()


@pytest.fixture
def machine_a(server, captures, captured):
    for word, name in MACHINE_A.items():
        server.answers[word] = lambda _, name=name: Completed(0, captured(name), "")
    optane = ipmctl.read()
    listing = ndctl.parse((captures / "ndctl/a-list-NDRH.json").read_text())
    return Node(
        modules=listing.modules, regions=ipmctl.with_sockets(listing.regions, optane), backends={"optane": optane}
    )


def test_captures_of_a_whole_machine(machine_a):
    optane = machine_a.backends["optane"]
    assert (optane.unknown, optane.pending, optane.capabilities) == ((), (), Capabilities(ways=(1, 2, 3, 4, 6)))
    assert [module.socket for module in optane.modules] == [0] * 6 + [1] * 6
    assert {
        (m.health, m.configuration, m.lock_state, m.population_violation, m.capacity >> 20, m.appdirect_capacity)
        for m in optane.modules
    } == {("Healthy", "Valid", ("Disabled",), False, 258512, 252 * GIB)}
    assert optane.modules[0].sensors == Sensors("Healthy", 32, 34, 100, 4, 82, 98, 50)
    assert all(module.sensors for module in optane.modules)
    assert [(r.socket, r.capacity, r.free, r.health, len(r.modules)) for r in optane.regions] == [
        (socket, 1512 * GIB, 0, "Healthy", 6) for socket in (0, 1)
    ]
    assert {region.iset_id: region.socket for region in machine_a.regions} == {
        0x9CB27F4810752CCC: 0,
        0x22E07F4857602CCC: 1,
    }


def test_the_captured_machine_needs_a_goal_only_for_a_change(machine_a):
    assert plan_goals(machine_a, layout("appdirect", 0, 0)) == RegionPlan()
    plan = plan_goals(machine_a, layout({1: "appdirect_not_interleaved"}))
    assert (plan.replaced, [region.size for region in plan.expected]) == ({"region1"}, [252 * GIB] * 6)


def test_the_other_captures(captured):
    (region,) = output.regions(captured("show-region-200series.xml"))
    assert (region.socket, region.capacity, region.free, len(region.modules)) == (0, 1008 * GIB, 0, 8)
    assert output.version(captured("local-version.xml")) == output.version(captured("local-version.txt"))
    assert output.version(captured("local-version.txt")) == "03.00.00.0468-1"
    assert output.says_no_modules(captured("local-no-modules.txt"))
    assert [each.limit for each in output.mapping_limits(captured("a-show-socket.xml")).values()] == [4608 * GIB] * 2
    slots = output.rows(captured("a-show-topology.xml"), "DimmTopologyList", "DimmTopology")
    assert (len(slots), sum(row["MemoryType"] == "DDR4" for row in slots)) == (24, 12)
    resources = output.rows(captured("a-show-memoryresources.xml"), "MemoryResources", "data")
    assert [output.size(row["DCPMM"]) for row in resources[:2]] == [0, 3024 * GIB]
    assert len(output.rows(captured("a-show-dimm.xml"), "DimmList", "Dimm")) == 12
    with pytest.raises(ValueError, match="no SocketID"):
        output.modules(captured("a-show-dimm.xml"))
    with pytest.raises(ValueError, match="no complete"):
        output.regions(captured("a-syntax-error.xml"))
    assert output.findings(captured("diagnostic-quick-ok.txt"))[0] == "State: Ok."
    assert "at 10%" in output.findings(captured("diagnostic-quick-worn.txt"))[1]
    assert len(output.findings(captured("diagnostic-quick-sparing.txt"))) == 3


def test_the_captured_machine_is_fully_interleaved_and_as_declared(machine_a):
    declared = layout("appdirect", 0, 0)
    assert [result.status for _, results in health.interleave(machine_a, declared) for result in results] == [
        "pass"
    ] * 2
    assert health.region_shortfalls(machine_a, declared) == []


def test_info_joins_both_tools(machine_a):
    described = info.describe(machine_a)
    assert [(s["socket"], s["regions"], len(s["modules"]), s["memory_size"]) for s in described["sockets"]] == [
        (0, ["region0"], 6, 0),
        (1, ["region1"], 6, 0),
    ]
    assert {(m["firmware"], m["dev"][:4]) for m in described["modules"]} == {("01.02.00.5446", "nmem")}
    assert len(described["modules"]) == 12
