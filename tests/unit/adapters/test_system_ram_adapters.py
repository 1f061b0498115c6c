"""The adapters for system RAM and for the boot's jobs, on files and real processes."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.adapters.block import devices
from ansible_collections.daxready.pmem.plugins.module_utils.adapters.boot import jobs
from ansible_collections.daxready.pmem.plugins.module_utils.adapters.memory import memory_blocks, seal
from ansible_collections.daxready.pmem.plugins.module_utils.adapters.nvdimm import dax_lookup
from ansible_collections.daxready.pmem.plugins.module_utils.model.ram import MemoryBlock

ROOT = Path(__file__).resolve().parents[3]
MIB = 1 << 20
UUID = "5f0e8c1a-3b52-4c7d-9a11-0d2e4f6a8b90"


def write(directory, files):
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(f"{text}\n")


@pytest.fixture
def sysfs(tmp_path, monkeypatch):
    for name in ("DAX_DEVICES", "DAX_CLASS", "BLOCKS"):
        monkeypatch.setattr(memory_blocks, name, str(tmp_path / name))
    write(tmp_path, {"BLOCKS/block_size_bytes": "8000000"})
    write(tmp_path / "DAX_DEVICES/dax0.0", {"size": 502 * MIB, "resource": hex(4106 * MIB), "target_node": 2})
    return tmp_path


def test_only_the_blocks_that_lie_wholly_in_the_device_are_its_own(sysfs):
    for number, state in {32: "online", 33: "online", 34: "offline", 35: "online", 36: "online"}.items():
        zones = "Normal Movable" if state == "offline" else "Movable" if number == 33 else "Normal"
        write(sysfs / f"BLOCKS/memory{number}", {"state": state, "valid_zones": zones})
    device = memory_blocks.read_device("dax0.0")
    assert device.blocks == (MemoryBlock(33, "Movable"), MemoryBlock(34), MemoryBlock(35, "Normal"))
    assert device.driver is None and device.is_ram and not device.is_online_as(movable=True)


def test_a_devdax_has_no_blocks(sysfs):
    (sysfs / "device_dax").mkdir()
    (sysfs / "DAX_DEVICES/dax0.0/driver").symlink_to(sysfs / "device_dax")
    device = memory_blocks.read_device("dax0.0")
    assert (device.driver, device.target_node, device.is_ram) == ("device_dax", 2, False)


@pytest.fixture
def devdax(sysfs, monkeypatch):
    (sysfs / "device_dax").mkdir()
    (sysfs / "DAX_DEVICES/dax0.0/driver").symlink_to(sysfs / "device_dax")
    path, open_dax = sysfs / "contents", devices.open_dax
    path.write_bytes(bytes(MIB))
    monkeypatch.setattr(devices, "open_dax", lambda _path, _size, **options: open_dax(str(path), MIB, **options))
    return path


def test_a_seal_is_broken_by_one_byte_and_a_programs_data_is_never_touched(devdax):
    seal.put_on("dax0.0")
    assert not seal.is_broken("dax0.0") and seal.extents("dax0.0") == [(0, 4096)]
    seal.break_open("dax0.0")
    assert seal.is_broken("dax0.0") and devdax.read_bytes().rstrip(b"\0") == seal.SEAL[:-1]
    contents = (b"P" + seal.SEAL[1:]).ljust(MIB, b"x")
    devdax.write_bytes(contents)
    seal.break_open("dax0.0")
    assert seal.is_broken("dax0.0") and not seal.extents("dax0.0") and devdax.read_bytes() == contents


def test_a_device_that_begins_with_a_memory_block_needs_no_seal(sysfs, devdax):
    write(sysfs / "DAX_DEVICES/dax0.0", {"resource": hex(4096 * MIB)})
    seal.put_on("dax0.0")
    assert not seal.is_broken("dax0.0") and not any(devdax.read_bytes())


def test_pages_of_dax_devices_count_as_no_ram():
    zone = "Node {}, zone {:>8}\n  pages free     1\n        spanned  9999\n        present  {}\n        managed  5\n"
    zones = [(0, "DMA32", 10), (0, "Normal", 20), (0, "Device", 500), (2, "Normal", 0), (2, "Movable", 70)]
    assert memory_blocks.zone_sizes("".join(zone.format(*each) for each in zones)) == (70 * 4096, 30 * 4096)


def test_only_daxctls_sections_for_system_ram_claim_a_namespace():
    section = "[reconfigure-device {}]\nnvdimm.uuid = {}\n{}mode = {}\n"
    sections = [("a", UUID.upper(), "", "system-ram"), ("b", "0b", "", "devdax"), ("c", "0c", "# ", "system-ram")]
    assert memory_blocks.uuids_made_ram("".join(section.format(*each) for each in sections)) == {UUID}


@pytest.fixture
def bus(tmp_path, monkeypatch):
    write(tmp_path / "region0", {"dax0.1/uuid": UUID, "dax0.1/dax0.0/size": MIB})
    write(tmp_path / "region0/dax0.1", {"size": MIB, "dax_region/id": 0})
    (tmp_path / "bus").mkdir()
    (tmp_path / "bus/dax0.1").symlink_to(tmp_path / "region0/dax0.1")
    monkeypatch.setattr(dax_lookup, "_ND_DEVICES", str(tmp_path / "bus"))
    return tmp_path


def test_a_boot_finds_a_device_by_its_uuid_unless_a_copy_has_it_too(bus):
    assert (dax_lookup.device_with({UUID}), dax_lookup.device_with({"0b"})) == ("dax0.0", None)
    write(bus / "bus/dax1.1", {"uuid": UUID, "dax1.0/size": MIB})
    assert dax_lookup.device_with({UUID}) is None


CHANGES_THE_POLICY = """
import sys
from ansible_collections.daxready.pmem.plugins.module_utils.adapters.memory import system_ram
system_ram.POLICY, system_ram.POLICY_NOTE = sys.argv[1:]
with system_ram.onlining_as(True):
    print(flush=True)
    sys.stdin.readline()
"""


@pytest.mark.parametrize("is_killed", [False, True])
def test_the_policy_is_restored_also_when_the_whole_process_group_is_killed(tmp_path, is_killed):
    policy, note = tmp_path / "policy", tmp_path / "note"
    policy.write_text("online\n")
    with subprocess.Popen(
        [sys.executable, "-c", CHANGES_THE_POLICY, policy, note],
        env={"PYTHONPATH": str(ROOT / "collections")},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,
    ) as run:
        run.stdout.readline()
        assert policy.read_text() == "online_movable"
        if is_killed:
            os.killpg(run.pid, signal.SIGKILL)
    deadline = time.monotonic() + 60
    while note.exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert policy.read_text().strip() == "online" and not note.exists()


@pytest.mark.parametrize("job", ["ram", "cxl"])
def test_no_boot_depends_on_a_units_success_or_waits_for_it_without_limit(job):
    settings = dict(line.split("=", 1) for line in jobs.render_unit(job, 90).splitlines() if "=" in line)
    assert settings["TimeoutStartSec"] == "300" and "WantedBy" in settings
    assert not {"RequiredBy", "OnFailure", "FailureAction"} & set(settings)
