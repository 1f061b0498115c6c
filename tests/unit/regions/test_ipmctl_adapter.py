"""Running ipmctl, and reading what it prints on the simulated server."""

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.base.commands import Completed
from ansible_collections.daxready.pmem.plugins.module_utils.base.errors import TimedOut
from ansible_collections.daxready.pmem.plugins.module_utils.model.node import (
    Module,
    Mount,
    Namespace,
    Node,
    Region,
    Volume,
)
from ansible_collections.daxready.pmem.plugins.module_utils.operations import info
from ansible_collections.daxready.pmem.plugins.module_utils.regions import health
from ansible_collections.daxready.pmem.plugins.module_utils.regions.optane import ipmctl, ipmctl_goals
from ansible_collections.daxready.pmem.plugins.module_utils.regions.optane import ipmctl_output as output
from ansible_collections.daxready.pmem.plugins.module_utils.regions.optane.model import (
    Capabilities,
    MappingLimit,
    PendingGoal,
    Platform,
    PreviewedModule,
    SocketGoal,
)
from optane_server import GIB, PAIR, SIX, layout


def test_a_whole_machine(build, version):
    server = build(SIX, SIX).configured()
    server.hardware.alter(server.slot(0), celsius=41, life_percent=93, dirty_shutdowns=4)
    optane = ipmctl.read()
    assert (optane.release[0], optane.unknown, optane.pending) == (version, (), ())
    assert optane.capabilities == Capabilities(ways=(1, 2, 3, 4, 6))
    assert optane.platform == Platform(
        limits=dict.fromkeys((0, 1), MappingLimit(4608 * GIB, (756 + 96) * GIB)), dram=192 * GIB
    )
    assert [(m.socket, m.controller, m.channel, m.handle, m.uid, m.locator) for m in optane.modules] == [
        (
            m.slot.socket,
            m.slot.controller,
            m.slot.channel,
            m.slot.handle,
            m.uid,
            server.hardware.platform.locator(m.slot),
        )
        for m in server.hardware.modules
    ]
    assert {(m.health, m.configuration, m.lock_state, m.capacity, m.appdirect_capacity) for m in optane.modules} == {
        ("Healthy", "Valid", ("Disabled",), 135744782336, 126 * GIB)
    }
    sensors = optane.modules[0].sensors
    assert (sensors.media_celsius, sensors.life_remaining_percent, sensors.dirty_shutdowns) == (41, 93, 4)
    assert [(r.socket, r.iset_id, r.capacity, r.free, r.health, len(r.modules)) for r in optane.regions] == [
        (region.socket, region.iset_id, 756 * GIB, 756 * GIB, "Healthy", 6) for region in server.hardware.regions()
    ]


def test_the_tables_of_a_board_for_the_200_series(build):
    build([128] * 8, series=200, mixed_mode=False, max_sets=6)
    platform = ipmctl.read_platform()
    assert (platform.controllers, platform.channels, platform.channel_maps[0]) == (4, 2, 0xFF)
    assert (platform.max_regions, platform.mixed_mode, platform.unknown) == (6, False, ())


def test_a_preview_and_a_pending_goal_with_two_regions_on_a_module(build):
    server = build([128, 0, 0, 256])
    assert ipmctl_goals.preview(SocketGoal(0)).modules == (
        PreviewedModule("0x0001", 0, 126 * GIB, 0),
        PreviewedModule("0x0101", 0, 126 * GIB, 126 * GIB),
    )
    server.by_hand()
    assert ipmctl.read_pending() == (
        PendingGoal("0x0001", 0, 0, {1: 126 * GIB}),
        PendingGoal("0x0101", 0, 0, {1: 126 * GIB, 2: 126 * GIB}),
    )


def test_modules_that_the_host_prefers_to_name_by_uid(server):
    assert server.ipmctl("set", "-preferences", "CLI_DEFAULT_DIMM_ID=UID").returncode == 0
    assert ipmctl.read().modules[0].id == server.hardware.modules[0].uid
    server.run(layout())
    assert server.regions() == [(0, 2, 252), (1, 2, 252)]


def test_the_diagnostic_after_a_rejection(server):
    server.by_hand()
    server.hardware.boot("reject")
    state, *messages = output.findings(server.ipmctl(*ipmctl.DIAGNOSE[1:]).stdout)
    assert state == "State: Failed."
    assert any("0x0001" in message for message in messages)


@pytest.mark.parametrize("version", [3])  # 2.x takes many seconds over a syntax error
def test_a_syntax_error_and_a_list_without_details(build):
    server = build([128])
    with pytest.raises(ValueError, match="no SocketID"):
        output.modules(server.ipmctl("show", "-o", "nvmxml", "-dimm").stdout)
    with pytest.raises(ValueError, match="no complete"):
        output.regions(server.ipmctl("show", "-o", "nvmxml", "-regoin").stdout)


def test_no_modules(build):
    server = build([])
    assert (ipmctl.read(), len(server.calls)) == (None, 1)


@pytest.mark.parametrize("version", [2])
def test_an_ipmctl_that_does_not_start_beside_optane_modules_leaves_them_unknown(build, monkeypatch):
    build([])
    monkeypatch.setattr(ipmctl, "_kernel_has_optane", lambda: True)
    assert "failed with status 201" in ipmctl.read().unknown[0]


@pytest.mark.parametrize(("text", "size"), [("0 B", 0), ("126.5 GiB", 253 << 29), ("1.500 TiB", 3 << 39)])
def test_sizes(text, size):
    assert output.size(text) == size


def test_unescaped_values_and_a_recording_banner_are_read(server):
    server.reword("-dimm", "CPU1_DIMM_A2", "A&B <1>")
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


@pytest.mark.parametrize("condition", [{"manageable": False}, {"sensors_readable": False}])
def test_one_module_that_does_not_answer_leaves_the_others_sensors(server, condition):
    server.configured().hardware.alter(server.slot(0), **condition)
    server.hardware.alter(server.slot(1), celsius=90)
    optane = ipmctl.read()
    assert [module.sensors and module.sensors.media_celsius for module in optane.modules] == [None, 35, 90, 35]
    (unread,) = optane.unknown
    assert "CPU1_DIMM_A2" in unread


def test_sensors_that_hang_are_not_asked_again_module_by_module(server):
    def hang(_):
        raise TimedOut("it did not finish")

    server.answers["-sensor"] = hang
    assert ipmctl.read().unknown == ("it did not finish.",)
    assert sum("-sensor" in call for call in server.calls) == 1


def test_ipmctl_touches_nothing_in_the_working_directory(server, monkeypatch, tmp_path, version):
    working = tmp_path / "working"
    working.mkdir()
    files = {"output.tmp": "somebody's", "ipmctl.conf": "CLI_DEFAULT_DIMM_ID = 1\n"}
    for name, text in files.items():
        (working / name).write_text(text)
    monkeypatch.chdir(working)
    server.run(layout(), "reject")
    assert ipmctl.read().modules[0].id == "0x0001"
    assert {path.name: path.read_text() for path in working.iterdir()} == files
    assert not list(tmp_path.glob("daxready-ipmctl.*"))
    # The control: the version that is said to write there does.
    assert server.ipmctl("show", "-o", "nvmxml", "-dimm").returncode == 0
    assert (server.hardware.folder / "host/output.tmp").exists() == (version == 2)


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
    optane = ipmctl.read()
    assert says in optane.unknown[0]
    assert not optane.layout_read


def test_which_modules_belong_in_a_region(build):
    server = build(PAIR, PAIR, PAIR, PAIR, dram_gib=4)
    server.by_hand("-socket", "0,1")
    server.configured("-socket", "2", "MemoryMode=100").hardware.replace(server.slot(1))
    server.hardware.boot()
    node = server.node()
    belongs = [health.reading_of(module, node).belongs_in_region for module in node.modules]
    assert belongs == [True, True, False, True, False, False, False, False]


def test_info_joins_both_tools_and_shows_a_pending_goal_and_what_is_unknown(server):
    server.configured().by_hand("-socket", "1", "Reserved=50")
    server.answers["-sensor"] = lambda _: Completed(0, "", "")
    described = info.describe(server.node(with_sensors=True))
    goal = {"memory_size": 0, "appdirect_size": 126 * GIB, "regions": 1}
    assert [(s["regions"], len(s["modules"]), s["pending_goal"]) for s in described["sockets"]] == [
        (["region1"], 2, None),
        (["region0"], 2, goal),
    ]
    assert {(m["firmware"], m["dev"][:4]) for m in described["modules"]} == {("01.02.00.5446", "nmem")}
    assert "-sensor" in described["unknown"][0]


def test_info_without_ipmctl():
    volume = Volume("/dev/pmem0", GIB, mounts=(Mount("/mnt/a", "xfs", ("dax=always",)),))
    namespace = Namespace("namespace0.0", "fsdax", GIB, GIB, name="a", volumes=(volume,))
    region = Region("region0", GIB, 0, socket=1, modules=("nmem0",), namespaces=(namespace,))
    described = info.describe(Node(modules=(Module("nmem0"),), regions=(region,)))
    assert (described["ipmctl_version"], described["modules"][0]["firmware"]) == (None, None)
    assert (described["sockets"][0]["modules"], described["namespaces"][0]["socket"]) == (["nmem0"], 1)
    assert [(m["path"], m["namespace"], m["dax"]) for m in described["mounts"]] == [("/mnt/a", "a", True)]
