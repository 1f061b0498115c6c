"""The readers, on what Linux 6.12 and cxl 81 showed in a QEMU guest."""

import json
import struct
from pathlib import Path

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.model.cxl import Assembly, Label
from ansible_collections.daxready.pmem.plugins.module_utils.model.identity import stamp_in, stamped
from ansible_collections.daxready.pmem.plugins.module_utils.regions.cxl import (
    firmware_table,
    geometry,
    label_area,
    placement,
    sysfs,
    tool_output,
)
from support.formats import GIB, MIB

CAPTURES = Path(__file__).parent / "captures"
LARGE = 0xD1CE000000001003


@pytest.fixture
def tree(tmp_path, monkeypatch):
    """Each row of the capture is a file with its content, or a link with its target."""
    rows = (CAPTURES / "sysfs.txt").read_text().replace("ROOT", "devices/platform/ACPI0017:00/root0").splitlines()
    for name, kind, value in ((*row.split(" ", 2), "")[:3] for row in rows):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if kind == "=":
            path.write_text(f"{value}\n")
        else:
            path.symlink_to(value)
            path.resolve().mkdir(parents=True, exist_ok=True)
    monkeypatch.setattr(sysfs, "DEVICES", str(tmp_path / "bus/cxl/devices"))
    monkeypatch.setattr(sysfs.nd, "DEVICES", str(tmp_path / "bus/nd/devices"))
    return tmp_path / "bus/cxl/devices"


def test_devices_windows_and_regions(tree):
    cxl = sysfs.read()
    assert [(d.serial, d.ram_size // MIB, d.pmem_size // MIB, d.module) for d in cxl.devices] == [
        (0x1001, 0, 512, "nmem2"),
        (0x1002, 0, 512, "nmem1"),
        (0x2001, 256, 0, None),
        (0x2002, 256, 0, None),
        (LARGE, 0, 256, "nmem0"),
    ]
    assert cxl.device(0x1001).route == ("port2", "endpoint7")
    assert [window.bridges for window in cxl.windows] == [("port2",), ("port1",), ("port2", "port1")]
    assert [(r.type, r.serials, r.size, r.window, r.dax, r.maker) for r in cxl.regions] == [
        ("pmem", (0x1001, 0x1002), GIB, "decoder0.0", None, "other"),
        ("ram", (0x2001, 0x2002), 512 * MIB, "decoder0.1", "dax1.0", "other"),
    ]
    assert all(region.committed and region.enabled for region in cxl.regions)
    assert cxl.ports["port2"] == ("region0", None, None, None)


def test_a_region_is_expected_where_the_kernel_put_it(tree):
    cxl = sysfs.read()
    for region in cxl.regions:
        assembly = Assembly("a", region.type, region.serials, region.granularity, region.size // 2)
        placed = placement.place(placement.without_region(cxl, region), assembly)
        assert (placed.window, placed.address) == (region.window, region.address)


@pytest.mark.parametrize(
    ("name", "content"), [("region0/uuid", "00000000-0000-0000-0000-000000000000"), ("decoder7.0/locked", "1")]
)
def test_the_signs_of_firmware(tree, name, content):
    (tree / name).write_text(content)
    assert sysfs.read().regions[0].maker == "firmware"


@pytest.mark.parametrize(
    ("offset", "value", "with_xor"),
    [(205, 0, []), (205, 1, ["decoder0.2"]), (125, 1, ["decoder0.0"]), (61, 1, []), (38, 0, [])],
    ids=["as captured", "the last window", "the first window", "a bridge's entry", "an entry without a length"],
)
def test_firmwares_table_says_which_windows_use_xor(tree, tmp_path, monkeypatch, offset, value, with_xor):
    table = bytearray.fromhex((CAPTURES / "cedt.hex").read_text())
    table[offset] = value
    (tmp_path / "CEDT").write_bytes(table)
    monkeypatch.setattr(firmware_table, "TABLE", str(tmp_path / "CEDT"))
    assert [window.dev for window in sysfs.read().windows if window.uses_xor] == with_xor


def test_and_which_bits_they_mix(tree, tmp_path, monkeypatch):
    table = bytearray.fromhex((CAPTURES / "cedt.hex").read_text())
    table[205], its_granularity = 1, table[208]
    for granularity, mask in ((its_granularity, 0x2020900), (its_granularity + 1, 0x4041200)):
        table += struct.pack("<BxH2xBBQ", 2, 16, granularity, 1, mask)
    (tmp_path / "CEDT").write_bytes(table)
    monkeypatch.setattr(firmware_table, "TABLE", str(tmp_path / "CEDT"))
    assert [window.xor_maps for window in sysfs.read().windows] == [(), (), (0x2020900,)]


def test_devices_behind_one_switch_may_not_be_neighbours(tree):
    cxl = sysfs.read()
    behind = [cxl.devices[0]._replace(route=("port2", switch, f"endpoint{n}")) for n, switch in enumerate("aabb")]
    assert not placement.windows_for(cxl, "pmem", behind)
    assert placement.windows_for(cxl, "pmem", [behind[n] for n in (0, 2, 1, 3)])


def labels_in(content):
    area = bytes(content).ljust(MIB, b"\0")
    return label_area.parse(MIB, lambda offset, length: area[offset : offset + length])


@pytest.fixture
def area():
    """Of the second device. Its first slot holds an older copy of the label, which is free."""
    return bytearray.fromhex((CAPTURES / "label-area.hex").read_text())


def test_the_kernels_label_and_its_cookie(area):
    cookie = label_area.cookie_of([(0, 0x1001), (0, 0x1002)])
    assert cookie == 140780438036483 and label_area.cookie_of([(0, 0x1002), (0, 0x1001)]) == 140797617905667
    read = labels_in(area)
    assert read.labels == (Label("cf1e84ba-8182-4d1c-b94d-921695605942", "data0", 1, 2, cookie, 0, 512 * MIB),)
    assert read.note_at == MIB - 256
    assert not labels_in(b"").labels


def test_a_damaged_label_is_still_somebodys_and_a_damaged_index_gives_way_to_the_other(area):
    area[0x711] ^= 1
    assert [label.ways for label in labels_in(area).labels] == [0]
    area[0x400] ^= 1
    assert [label.name for label in labels_in(area).labels] == ["data0"]


def test_the_stamp_never_changes_its_format():
    plain = "fa202d40-a0a0-40f5-b817-d8ad10c52ed0"
    assert geometry.stamp_in_uuid("fa202d40-a0a0-40f5-b880-0002f0fdd158") == (4096, 512 * MIB, None)  # of 1.1.0
    uuid = stamped(plain, geometry.Stamp(4096, 512 * MIB, 2).encoded())
    assert uuid == "fa202d00-0002-40f5-b880-0002d9f8f3fc"
    assert geometry.stamp_in_uuid(uuid) == (4096, 512 * MIB, 2)
    assert stamp_in(plain) is None and stamp_in(uuid.replace("fa20", "fa21")) is None


def test_qemu_tells_its_firmware_and_no_health():
    listed = tool_output.parse_health((CAPTURES / "list-health.json").read_text())
    assert len(listed) == 5 and set(listed.values()) == {(None, None, "BWFW VERSION 00")}


WELL = {"media_normal": True, "maintenance_needed": False, "ext_life_used": "normal", "ext_temperature": "normal"}


@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        ({"temperature": 41, "life_used_percent": 3, "dirty_shutdowns": 2}, {"state": "ok", "media_celsius": 41}),
        ({"temperature": 65531}, {"media_celsius": -5}),
        ({"temperature": -95, "life_used_percent": -95}, {"media_celsius": None, "life_used_percent": None}),
        ({"temperature": 0x7FFF}, {"media_celsius": None}),
        ({"maintenance_needed": True}, {"state": "non-critical"}),
        ({"maintenance_needed": True, "ext_life_used": "critical"}, {"state": "critical"}),
        ({"media_normal": False, "media_data_lost": True}, {"state": "fatal"}),
        ({"media_normal": False}, {"state": "unknown"}),
        ({"ext_temperature": "warning"}, {"alarms": ("temperature",)}),
    ],
)
def test_health_in_the_words_of_the_tools_source(changed, expected):
    health = tool_output.parse_health(json.dumps([{"memdev": "mem0", "health": {**WELL, **changed}}]))["mem0"].health
    assert {key: getattr(health, key) for key in expected} == expected
