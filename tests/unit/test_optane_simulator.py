"""The real ipmctl, in both versions, understands the simulated server as its builder means it."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from lab.optane import host, programs
from lab.optane.hardware import GIB, Module, Platform, Slot, populate
from lab.optane.server import Server

pytestmark = pytest.mark.slow

SLOT = Slot(socket=0, controller=0, channel=1)


@pytest.fixture(params=host.VERSIONS)
def version(request):
    return request.param


@pytest.fixture
def ipmctl(version):
    return lambda server, command: host.ipmctl(server, *command.split(), version=version)


@pytest.fixture
def make(tmp_path):
    def make(*sockets, **settings):
        platform = Platform(sockets=len(sockets), **settings)
        return Server.create(tmp_path / "server", platform, populate(platform, *sockets))

    return make


@pytest.fixture
def configured(make, ipmctl):
    server = make([128] * 6)
    ipmctl(server, "create -f -goal")
    server.boot()
    return server


def values(completed, name):
    return re.findall(rf"\b{name}=([^\n]*?)-*$", completed.stdout, re.MULTILINE)


def test_each_version_is_the_one_asked_for(make, ipmctl, version):
    assert f"Version 0{version}." in ipmctl(make([128]), "version").stdout


@pytest.mark.parametrize(("series", "ways"), [(100, 6), (200, 8)])
def test_a_goal_becomes_the_regions_that_ipmctl_lists(make, ipmctl, series, ways):
    server = make([128] * ways, [128] * ways, series=series)
    assert ipmctl(server, "create -f -goal").returncode == 0
    assert (server.regions(), len(server.pending_goals())) == ([], 2 * ways)

    server.boot()
    regions = server.regions()
    assert [(r.socket, len(r.slots), r.size) for r in regions] == [(s, ways, ways * 126 * GIB) for s in (0, 1)]
    shown = ipmctl(server, "show -a -region")
    assert [int(text, 16) for text in values(shown, "ISetID")] == [region.iset_id for region in regions]
    assert values(shown, "HealthState") == ["Healthy", "Healthy"]
    assert server.pending_goals() == []


def test_a_goal_is_divided_as_on_a_real_server(make, ipmctl):
    server = make([128] * 6)
    ipmctl(server, "create -f -goal MemoryMode=70 Reserved=20")
    server.boot()
    assert (server.memory_mode_bytes(0), server.regions()[0].size) == (6 * 88 * GIB, 6 * 12 * GIB)


def test_a_region_has_the_id_that_linux_gives_to_qemus_module(tmp_path, ipmctl):
    module = Module(Slot(0, 0, 0), gib=4, vendor=0x8086, serial=0x56341200, factory=0, date=0)
    server = Server.create(tmp_path, Platform(sockets=1, dram_gib=1, partitions_start=0), [module])
    ipmctl(server, "create -f -goal")
    server.boot()
    assert server.regions()[0].iset_id == 52512752653219036
    assert values(ipmctl(server, "show -a -dimm"), "DimmUID") == [module.uid] == ["8680-56341200"]


def test_ipmctl_reads_a_modules_slot_and_condition(make, ipmctl):
    server = make([0, 256])
    server.alter(SLOT, health="critical", security="frozen", life_percent=7, celsius=61, dirty_shutdowns=4)
    shown = ipmctl(server, "show -a -dimm")
    found = [values(shown, name) for name in ("DimmID", "DimmUID", "DeviceLocator", "HealthState", "LockState")]
    assert found == [
        ["0x0011"],
        [server.module(SLOT).uid],
        ["CPU1_DIMM_B2"],
        ["Critical failure"],
        ["Disabled, Frozen"],
    ]
    sensors = ipmctl(server, "show -a -sensor")
    read = dict(zip(values(sensors, "Type"), values(sensors, "CurrentValue")))
    names = ("PercentageRemaining", "MediaTemperature", "LatchedDirtyShutdownCount")
    assert [read[name] for name in names] == ["7%", "61C", "4"]


@pytest.mark.parametrize(
    ("fault", "says", "goals"),
    [
        ({"security": "locked"}, "Error 36 ", 0),
        ({"other_sku": True}, "Error (251|263) ", 0),
        ({"config_writable": False}, "Error 109 ", 0),
        ({"labels_writable": False}, "Error 188 ", 6),
        ({"manageable": False}, "A reboot is required", 5),
    ],
)
def test_a_faulty_module_meets_a_goal(make, ipmctl, fault, says, goals):
    server = make([128] * 6)
    server.alter(SLOT, **fault)
    assert re.search(says, ipmctl(server, "create -f -goal").stdout)
    assert len(server.pending_goals()) == goals


def test_a_bios_without_mixed_mode_takes_no_mixed_goal(make, ipmctl):
    server = make([128] * 8, series=200, mixed_mode=False)
    assert "Error 317 " in ipmctl(server, "create -f -goal MemoryMode=50").stdout


def test_an_ignored_goal_stays_and_a_rejected_one_leaves_the_old_regions(configured, ipmctl):
    before = configured.regions()
    ipmctl(configured, "create -f -goal Reserved=50")
    configured.boot("ignore")
    assert len(configured.pending_goals()) == 6

    configured.boot("reject")
    assert (configured.pending_goals(), configured.regions()) == ([], before)
    assert set(values(ipmctl(configured, "show -a -dimm"), "ConfigurationStatus")) == {"Failed - Reverted"}


def test_a_set_is_broken_until_its_own_module_is_back(configured, ipmctl):
    before, original = configured.regions(), configured.module(SLOT)
    configured.replace(SLOT)
    configured.boot()
    assert configured.regions() == []
    statuses = values(ipmctl(configured, "show -a -dimm"), "ConfigurationStatus")
    assert sorted(statuses) == ["Failed - Broken interleave"] * 5 + ["Not configured"]

    configured.pull(SLOT)
    configured.insert(original)
    configured.boot()
    assert configured.regions() == before


def test_labels_take_space_and_stop_a_goal(configured, ipmctl):
    (region,) = configured.regions()
    configured.add_namespace(region, "first", 6 * GIB)
    configured.add_namespace(region, "second", 12 * GIB)
    assert configured.namespaces(region) == ["first", "second"]
    assert values(ipmctl(configured, "show -a -region"), "FreeCapacity") == ["738.000 GiB"]
    assert "Error 124 " in ipmctl(configured, "create -f -goal").stdout

    configured.remove_namespaces(region)
    assert ipmctl(configured, "create -f -goal").returncode == 0


def test_a_snapshot_notices_a_goal_and_the_wiping_of_labels(make, ipmctl):
    server = make([128] * 2)
    before = server.snapshot()
    ipmctl(server, "show -a -dimm")
    assert server.snapshot() == before
    ipmctl(server, "create -f -goal")
    assert [name for name, data in server.snapshot().items() if data != before[name]] == list(before)


def test_ipmctl_keeps_its_preferences_in_the_servers_folder(make, version, tmp_path):
    def machine_files():
        paths = [*Path("/usr/share/ipmctl").glob("*"), *Path("/tmp/pbr").glob("*")]
        return {path: path.stat().st_mtime_ns for path in paths}

    server, before = make([128]), machine_files()
    preferences = server.folder / "host/ipmctl.conf"
    host.ipmctl(server, "show", "-dimm", version=3)  # 2.x rewrites the file only if there is one
    os.utime(preferences, (0, 0))
    environment = {**os.environ, **host.environment(server, version)}
    subprocess.run(["ipmctl", "show", "-dimm"], env=environment, cwd=tmp_path, capture_output=True, check=True)
    assert preferences.stat().st_mtime > 0
    assert machine_files() == before


def test_ipmctl_does_not_run_without_a_server(tmp_path, version):
    environment = {name: value for name, value in os.environ.items() if name != "OPTANE_SIM"}
    command = [programs.ensure_ipmctl(version) / "bin/ipmctl", "version"]
    ended = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True)
    assert (ended.returncode, ended.stdout) == (99, "")
    assert "OPTANE_SIM" in ended.stderr


def test_ipmctl_does_not_run_without_the_shim(tmp_path):
    (tmp_path / "bin").mkdir()
    launcher = shutil.copy(programs.SHIM / "ipmctl", tmp_path / "bin")
    ended = subprocess.run([launcher, "version"], capture_output=True, text=True)
    assert ended.returncode == 99
    assert "shim.so is missing" in ended.stderr
