"""The check interleave, and the part of the check layout that judges regions."""

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.model.node import Module, Node, Region
from ansible_collections.daxready.pmem.plugins.module_utils.regions.health import region_shortfalls
from ansible_collections.daxready.pmem.validation.pmem_validate.checks import interleave
from ansible_collections.daxready.pmem.validation.pmem_validate.facts import Facts
from optane_server import APART, GIB, PAIR, SIX, is_converged, layout

from lab.optane.hardware import Module as NewModule

NOT_INTERLEAVED = "PersistentMemoryType=AppDirectNotInterleaved"


def results(server, declared=None):
    """By target. Judging writes nothing, and asks for no preview."""
    before = server.hardware.snapshot()
    server.calls.clear()
    found = {each.target: each.result for each in interleave.findings(Facts(server.node(with_sensors=True), declared))}
    assert (server.hardware.snapshot(), server.previews()) == (before, [])
    return found


@pytest.mark.parametrize(
    ("sizes", "settings", "properties"),
    [
        (SIX, {}, []),
        (PAIR, {}, []),
        ([128], {}, []),
        ([256, 256, 0, 256, 256], {}, ["MemoryMode=50"]),
        (SIX, {}, ["MemoryMode=100"]),
        ([128] * 8, {"series": 200}, []),
        ([128, 0] * 4, {"series": 200}, []),
    ],
)
def test_even_populations_pass(build, sizes, settings, properties):
    assert results(build(sizes, **settings).configured(*properties))["socket 0"].status == "pass"


@pytest.mark.parametrize(
    ("sizes", "settings", "properties", "cause", "says"),
    [
        ([128] * 5, {}, [], "uneven-channels", "126 GiB on CPU2_DIMM_C2)"),
        ([128] * 3, {}, [], "uneven-channels", "CPU2_DIMM_A2, CPU2_DIMM_B2, CPU2_DIMM_C2 on memory controller 0"),
        ([128, 0, 0, 0, 128], {}, [], "uneven-channels", "CPU2_DIMM_E2 on memory controller 1"),
        ([128] * 5, {}, ["MemoryMode=100"], "uneven-channels", "CPU2_DIMM_D2, CPU2_DIMM_E2 on memory controller 1"),
        ([128, 0, 0, 256], {}, [], "mixed-sizes", "252 GiB in CPU2_DIMM_D2"),
        (
            [512, 0, 0, 512],
            {"cpu_limit_gib": 1024},
            [],
            "capacity-unmapped",
            "CPU2_DIMM_D2 is left unmapped, because the CPU",
        ),
    ],
)
def test_what_costs_bandwidth_warns_and_names_the_slots(build, sizes, settings, properties, cause, says):
    found = results(build(PAIR, sizes, **settings).configured(*properties), layout("appdirect"))
    assert found["socket 0"].status == "pass"
    assert (found["socket 1"].status, found["socket 1"].cause) == ("warn", cause)
    assert says in found["socket 1"].summary
    assert found["socket 1"].remedy


def test_a_layout_without_interleaving_passes_only_if_it_is_declared(build):
    server = build(PAIR, [128, 256, 512]).configured(NOT_INTERLEAVED)
    assert results(server)["socket 0"].cause == "not-interleaved"
    assert {result.status for result in results(server, layout(APART)).values()} == {"pass"}


def test_a_reserve_passes_only_if_it_is_declared(server):
    server.configured("Reserved=30")
    assert results(server)["socket 0"].cause == "capacity-unmapped"
    assert results(server, layout(reserved=30))["socket 0"].status == "pass"


def test_the_remedy_that_accepts_unmapped_capacity_ends_the_warning_and_needs_no_goal(build):
    server = build([512] * 6, cpu_limit_gib=2048).configured()
    percent = int(results(server)["socket 0"].remedy.rstrip(".").split()[-1])
    declared = layout("appdirect", reserved=percent)
    assert results(server, declared)["socket 0"].status == "pass"
    assert region_shortfalls(server.node(with_sensors=True), declared) == []
    assert is_converged(server.plan(declared))


def test_what_daxready_applied_counts_as_declared_when_the_keys_are_left_out(server):
    server.run(layout(APART, reserved=30))
    assert results(server, layout("existing"))["socket 0"].status == "pass"


def test_modules_added_later_are_named_as_unmapped(build):
    server = build(PAIR).configured()
    for position in (1, 4):
        server.hardware.insert(NewModule(server.hardware.platform.slots(0)[position]))
    server.hardware.boot()
    assert "of CPU1_DIMM_B2, CPU1_DIMM_E2 is left unmapped" in results(server)["socket 0"].summary


def test_a_broken_interleave_set_does_not_pass(server):
    server.configured().hardware.pull(server.slot(0))
    server.hardware.boot()
    assert results(server)["socket 0"].cause == "capacity-unmapped"


def test_what_cannot_be_read_does_not_pass(server):
    server.configured().hardware.alter(server.slot(0), manageable=False)
    assert [result.cause for result in results(server).values()] == ["interleave-unknown", None]
    server.reword("-region", "RegionList", "Other")
    assert results(server)["node"].cause == "interleave-unknown"
    (without_ipmctl,) = interleave.findings(Facts(Node(modules=(Module("nmem0", is_optane=True),))))
    assert without_ipmctl.result.status == "warn"


def test_a_node_without_optane_gets_no_finding():
    node = Node(modules=(Module("nmem0"),), regions=(Region("region0", GIB, GIB),))
    assert list(interleave.findings(Facts(node, layout("appdirect")))) == []
    assert region_shortfalls(node, layout("appdirect")) == []


@pytest.mark.parametrize(
    ("properties", "declared", "status"),
    [
        ([], layout(APART), "fail"),
        ([NOT_INTERLEAVED], layout("appdirect"), "fail"),
        ([], layout("appdirect", 50), "fail"),
        (["MemoryMode=100"], layout("appdirect"), "fail"),
        (["MemoryMode=50"], layout("appdirect", 75), "fail"),
        (["Reserved=50"], layout("appdirect", reserved=0), "fail"),
        ([], layout("appdirect", reserved=50), "fail"),
        ([], layout(reserved=50), "warn"),
        (["Reserved=50"], layout("existing", 50), None),
        (["Reserved=50"], layout("appdirect"), None),
    ],
)
def test_regions_that_differ_from_the_declared_ones(build, properties, declared, status):
    found = region_shortfalls(build(PAIR).configured(*properties).node(with_sensors=True), declared)
    expected = [("socket 0", status, "differs")] if status else []
    assert [(target, result.status, result.cause) for target, result in found] == expected
