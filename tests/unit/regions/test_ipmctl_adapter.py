import glob
import itertools
import os
import re

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.adapters import ndctl
from ansible_collections.daxready.pmem.plugins.module_utils.base.commands import Completed, attempt, find_tool
from ansible_collections.daxready.pmem.plugins.module_utils.commands import info
from ansible_collections.daxready.pmem.plugins.module_utils.model.node import (
    Module,
    Mount,
    Namespace,
    Node,
    Region,
    Volume,
)
from ansible_collections.daxready.pmem.plugins.module_utils.planner.plan import RegionPlan
from ansible_collections.daxready.pmem.plugins.module_utils.regions.optane import ipmctl
from ansible_collections.daxready.pmem.plugins.module_utils.regions.optane import ipmctl_output as output
from ansible_collections.daxready.pmem.plugins.module_utils.regions.optane.model import (
    Capabilities,
    Sensors,
    SocketGoal,
)
from optane_server import GIB, layout, plan_goals

MACHINE_A = {
    "-dimm": "a-show-a-dimm.xml",
    "-region": "a-show-region.xml",
    "-goal": "a-show-goal-none.xml",
    "-capabilities": "a-show-capabilities.xml",
    "-sensor": "a-show-sensor.xml",
}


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
    assert (optane.unknown, optane.pending, optane.capabilities) == ((), (), Capabilities())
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
    sockets = output.rows(captured("a-show-socket.xml"), "SocketList", "Socket")
    assert [output.size(row["MappedMemoryLimit"]) for row in sockets] == [4608 * GIB] * 2
    slots = output.rows(captured("a-show-topology.xml"), "DimmTopologyList", "DimmTopology")
    assert (len(slots), sum(row["MemoryType"] == "DDR4" for row in slots)) == (24, 12)
    resources = output.rows(captured("a-show-memoryresources.xml"), "MemoryResources", "data")
    assert [output.size(row["DCPMM"]) for row in resources[:2]] == [0, 3024 * GIB]
    assert len(output.rows(captured("a-show-dimm.xml"), "DimmList", "Dimm")) == 12
    with pytest.raises(ValueError, match="no SocketID"):
        output.modules(captured("a-show-dimm.xml"))
    with pytest.raises(ValueError, match="no whole"):
        output.regions(captured("a-syntax-error.xml"))
    assert output.findings(captured("diagnostic-quick-ok.txt"))[0] == "State: Ok."
    assert "at 10%" in output.findings(captured("diagnostic-quick-worn.txt"))[1]
    assert len(output.findings(captured("diagnostic-quick-sparing.txt"))) == 3


@pytest.mark.parametrize("word", MACHINE_A)
def test_the_stand_in_prints_only_tags_that_the_captures_have(server, captured, word):
    printed = server.configured()._attempt(["ipmctl", "show", "-o", "nvmxml", word], 1).stdout
    assert (
        set()
        < set(re.findall(r"^ *<\w+>", printed, re.M))
        <= set(re.findall(r"^ *<\w+>", captured(MACHINE_A[word]), re.M))
    )


@pytest.mark.parametrize(("text", "size"), [("0 B", 0), ("126.5 GiB", 253 << 29), ("1.500 TiB", 3 << 39)])
def test_sizes(text, size):
    assert output.size(text) == size


def test_unescaped_values_and_a_recording_banner_are_read(server):
    server.reword("-dimm", "STANDIN_0_0", "A&B <1>")
    server.reword("-region", "<?xml", "Warning - Executing in recording mode!\n<?xml")
    optane = server.configured().node().backends["optane"]
    assert (optane.modules[0].locator, len(optane.regions), optane.unknown) == ("A&B <1>", 2, ())


@pytest.mark.parametrize(
    ("old", "new"),
    [("<?xml", "Warning - Executing in playback mode!\n<?xml"), ("</Region>", ""), ("<Region>", ""), (" B<", " lb<")],
)
def test_a_doubtful_list_is_unknown_and_not_shorter(server, old, new):
    server.configured().reword("-region", old, new, count=1)
    assert not server.node().backends["optane"].layout_read


def test_few_calls(server):
    server.configured().node()
    assert len(server.calls) == 6
    server.calls.clear()
    server.answers["-dimm"] = lambda _: Completed(1, "Initialization failed. No PMem modules in the system.\n", "")
    assert (ipmctl.read(), len(server.calls)) == (None, 1)


def test_only_root_is_believed(server, monkeypatch):
    monkeypatch.setattr(ipmctl.os, "geteuid", lambda: 1000)
    monkeypatch.setattr(ipmctl, "_kernel_has_optane", lambda: True)
    assert "only to root" in ipmctl.read().unknown[0]


@pytest.mark.parametrize(("script", "says"), [("exec sleep 5", "did not finish"), ("kill -SEGV $$", "signal 11")])
def test_a_process_that_hangs_or_crashes_is_unknown(monkeypatch, tmp_path, script, says):
    (tmp_path / "ipmctl").write_text(f"#!/bin/sh\nulimit -c 0\n{script}\n")
    (tmp_path / "ipmctl").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(ipmctl.os, "geteuid", lambda: 0)
    monkeypatch.setattr(ipmctl, "READ_SECONDS", 0.2 if "sleep" in script else 30)
    plan = plan_goals(Node(backends={"optane": ipmctl.read()}), layout())
    assert says in plan.refusals[0].found
    assert not plan.actions


def test_the_real_ipmctl_accepts_every_command_line():
    if not find_tool("ipmctl"):
        pytest.skip("ipmctl is not installed")
    # These commands would wipe real modules. The firmware's table, the kernel and ipmctl must all deny having any.
    if os.path.exists("/sys/firmware/acpi/tables/NFIT") or glob.glob("/sys/bus/nd/devices/nmem*"):
        pytest.skip("this machine has persistent memory")
    if not output.says_no_modules(attempt(ipmctl.SHOW_MODULES).stdout):
        pytest.skip("ipmctl doesn't confirm that there are no modules")
    reads = [value for value in vars(ipmctl).values() if isinstance(value, tuple) and value[:1] == ("ipmctl",)]
    reads.remove(ipmctl._SHOW)
    goals = itertools.product((0, 7), ("appdirect", "appdirect_not_interleaved"), (0, 60), (0, 40))
    writes = [*(ipmctl.create_goal_command(SocketGoal(*goal)) for goal in goals), ipmctl.delete_goal_command(1)]
    assert len(reads) == 7
    for command in reads + writes:
        assert attempt(command).status == (0 if command == ipmctl.VERSION else 1), command
    assert attempt([*ipmctl.SHOW_REGIONS, "-u", "B"]).status == 201
    assert attempt([*writes[0], "Reserve=0"]).status == 201


def test_info_joins_both_tools(machine_a):
    described = info.describe(machine_a)
    assert [(s["socket"], s["regions"], len(s["modules"]), s["memory_size"]) for s in described["sockets"]] == [
        (0, ["region0"], 6, 0),
        (1, ["region1"], 6, 0),
    ]
    assert {(m["firmware"], m["dev"][:4]) for m in described["modules"]} == {("01.02.00.5446", "nmem")}
    assert len(described["modules"]) == 12


def test_info_shows_a_pending_goal_and_what_is_unknown(server):
    server.by_hand("-socket", "1", "MemoryMode=50")
    server.reword("-sensor", "SensorList", "Other")
    described = info.describe(server.node())
    goal = {"memory_size": 378 * GIB, "appdirect_size": 378 * GIB, "regions": 1}
    assert [socket["pending_goal"] for socket in described["sockets"]] == [None, goal]
    assert "-sensor" in described["unknown"][0]


def test_info_without_ipmctl():
    volume = Volume("/dev/pmem0", GIB, mounts=(Mount("/mnt/a", "xfs", ("dax=always",)),))
    namespace = Namespace("namespace0.0", "fsdax", GIB, GIB, name="a", volumes=(volume,))
    region = Region("region0", GIB, 0, socket=1, modules=("nmem0",), namespaces=(namespace,))
    described = info.describe(Node(modules=(Module("nmem0"),), regions=(region,)))
    assert (described["ipmctl_version"], described["modules"][0]["firmware"]) == (None, None)
    assert (described["sockets"][0]["modules"], described["namespaces"][0]["socket"]) == (["nmem0"], 1)
    assert [(m["path"], m["namespace"], m["dax"]) for m in described["mounts"]] == [("/mnt/a", "a", True)]
