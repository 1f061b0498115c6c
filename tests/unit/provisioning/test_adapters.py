"""The adapters, on real files and processes, the project's own listings, and captures from Optane machines."""

import json
import os

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.adapters.block import blocks, udev
from ansible_collections.daxready.pmem.plugins.module_utils.adapters.host import host
from ansible_collections.daxready.pmem.plugins.module_utils.adapters.mounts import fstab, mounts
from ansible_collections.daxready.pmem.plugins.module_utils.adapters.nvdimm import ndctl, sysfs
from ansible_collections.daxready.pmem.plugins.module_utils.base import commands, lock
from ansible_collections.daxready.pmem.plugins.module_utils.base.errors import NodeError
from ansible_collections.daxready.pmem.plugins.module_utils.model.node import (
    BadRange,
    DeviceRule,
    FstabLine,
    Module,
    Mount,
    Namespace,
    Region,
)

GIB = 1 << 30
UUID = "aaaaaaaa-0000-4000-8000-00000000000b"


def test_captured_namespaces(captures):
    listing = ndctl.parse((captures / "ndctl/a-list-N.json").read_text())
    found = [(n.dev, n.mode, n.map, n.usable, n.device, n.name) for n in listing.namespaces]
    assert found == [(f"namespace{n}.0", "fsdax", "dev", 1598128390144, f"/dev/pmem{n}", "") for n in (1, 0)]


@pytest.mark.parametrize("name", ["a-list-R.json", "a-list-RHu.json", "a-list-NDRH.json"])
def test_captured_regions(captures, name):
    regions = ndctl.parse((captures / "ndctl" / name).read_text()).regions
    assert {r.dev: (r.size, r.available, r.iset_id, r.numa_node) for r in regions} == {
        "region0": (1512 * GIB, 0, 0x9CB27F4810752CCC, None),
        "region1": (1512 * GIB, 0, 0x22E07F4857602CCC, None),
    }


def test_captured_modules(captures):
    listing = ndctl.parse((captures / "ndctl/a-list-NDRH.json").read_text())
    assert [(m.health.state, m.locked, m.enabled) for m in listing.modules] == [("ok", False, True)] * 12
    assert [(region.ways, len(region.namespaces)) for region in listing.regions] == [(6, 1)] * 2


def test_captured_bad_blocks(captures):
    bad, clean = ndctl.parse((captures / "ndctl/list-M-badblocks.json").read_text()).namespaces
    assert (bad.bad_ranges, clean.bad_ranges) == ((BadRange(42 * 512, 8 * 512, ("nmem8", "nmem10")),), ())


def test_a_listing_with_buses_locks_and_a_disabled_namespace():
    namespaces = [
        {"dev": "namespace0.1", "mode": "raw", "size": GIB, "uuid": UUID, "state": "disabled", "name": "a"},
        {"dev": "namespace0.0", "mode": "devdax", "size": GIB, "uuid": "info", "raw_uuid": "label"}
        | {"daxregion": {"align": 4096, "devices": [{"chardev": "dax0.0"}]}},
    ]
    region = {"dev": "region0", "size": 4 * GIB, "available_size": 0, "iset_id": -2, "namespaces": namespaces}
    modules = [{"dev": "nmem0", "security": "locked", "state": "disabled", "flag_failed_arm": True}]
    listing = ndctl.parse(json.dumps({"provider": "ACPI.NFIT", "dev": "ndbus0", "dimms": modules, "regions": [region]}))
    assert [(m.locked, m.enabled, m.flags) for m in listing.modules] == [(True, False, ("failed_arm",))]
    assert (listing.regions[0].bus, listing.regions[0].key) == ("ACPI.NFIT", "0xfffffffffffffffe")
    assert [(n.enabled, n.label_uuid, n.info_uuid, n.device, n.align) for n in listing.regions[0].namespaces] == [
        (False, UUID, None, None, None),
        (True, "label", "info", "/dev/dax0.0", 4096),
    ]


@pytest.mark.parametrize("text", ["Segmentation fault", '[{"dev": "region0"', '{"dev": "region0"}', "{}", "[1]"])
def test_an_unreadable_listing_is_unknown_and_only_silence_is_empty(text):
    assert ndctl.parse("") == ndctl.Listing()
    with pytest.raises(NodeError, match="can't be read"):
        ndctl.parse(text)


def test_sysfs_gives_taken_sizes_and_sockets_and_drops_a_named_seed(tmp_path, monkeypatch):
    attributes = {
        "region0/nstype": 5,
        "region0/mapping0": "nmem3,4096,1024,0",
        "region0/resource": hex(8 * GIB),
        "namespace0.0/size": GIB,
        "namespace0.0/resource": hex(9 * GIB),
        "namespace0.0/alt_name": "data0",
        "namespace0.0/holder": "pfn0.0",
        "pfn0.0/resource": hex(9 * GIB + 4096),
        "namespace0.1/size": 0,
        "namespace0.1/alt_name": "data0",
        "node2/cpulist": "24-35,72-83",
        "node2/cpu24/topology/physical_package_id": 1,
    }
    for name, value in attributes.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{value}\n")
    monkeypatch.setattr(sysfs, "DEVICES", str(tmp_path))
    monkeypatch.setattr(sysfs, "NUMA_NODES", str(tmp_path))
    listed = tuple(Namespace(f"namespace0.{n}", "fsdax", 5, 5) for n in (1, 0))
    modules = (Module("nmem2", "id-b"), Module("nmem3", "id-a"))
    region = Region("region0", 4 * GIB, 0, numa_node=2, modules=("nmem2", "nmem3"), namespaces=listed)
    region = sysfs.complete_region(region, modules)
    assert (region.socket, region.labels, region.key) == (1, "present", "id-a+id-b@4096")
    assert [(n.name, n.size, n.usable, n.start) for n in region.namespaces] == [("data0", GIB, 5, GIB)]
    assert region.namespaces[0].data_offset == 4096


@pytest.mark.parametrize("foreign", ["", "a b c d 0 0", "# caf\udce9 \r\n\n\x0c\n/dev/pmem0\t/x  ext4 dax 0 2 \r\n"])
def test_fstab_edits_leave_other_lines_byte_for_byte(foreign):
    line = FstabLine(0, f"UUID={UUID}", '/mnt/it\'s a \\ "path"', "xfs", ("dax", "nofail"), None, "data0")
    added = fstab.with_changes(foreign, [(None, line)])
    assert added.startswith(foreign) and len(added.split("\n")[-2].split()) == 6
    assert fstab.parse(added)[-1]._replace(number=0) == line
    moved = fstab.with_changes(added + "later /l auto\n", [(line, line._replace(path="/new"))])
    assert [entry.path for entry in fstab.parse(moved)][-2:] == ["/new", "/l"]
    assert fstab.with_changes(added, [(line, None)]).rstrip("\n") == foreign.rstrip("\n")


def test_udev_rules_read_back_and_leave_other_lines():
    rule = DeviceRule("heap0", "dax", UUID, 0, None, 0o660)
    other = DeviceRule("heap00", "block", UUID)
    text = udev.with_rule(udev.with_rule("# mine\n", "heap0", rule), "heap00", other)
    assert udev.parse(text) == (rule, other)
    assert udev.with_rule(udev.with_rule(text, "heap0", None), "heap00", None) == "# mine\n"


def test_the_mount_table_is_unescaped_and_read_only_wins():
    (mount,) = mounts.parse("40 1 259:0 / /mnt/a\\040b rw,noatime shared:5 - xfs /dev/pmem0 ro,dax=always\n")
    assert mount == Mount("/mnt/a b", "xfs", ("noatime", "ro", "dax=always"), "/dev/pmem0", "259:0")
    assert mount.dax


def test_signatures():
    head = bytearray(512)
    head[6], head[126], head[186], head[215] = 0x10, 1, 2, 0x04
    found = blocks.parse_signature({"UUID": UUID, "TYPE": "xfs", "USAGE": "filesystem"}, bytes(head))
    assert found[:6] == ("xfs", UUID, True, True, True, 2 << 20)
    assert blocks.parse_signature({"PTTYPE": "gpt"}, b"")[:3] == ("gpt partition table", None, False)
    assert blocks.parse_signature({"DEVNAME": "/dev/pmem0p1", "PART_ENTRY_NUMBER": "1"}, b"") is None


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (["sleep", "9"], "did not finish"),
        (["no-such-tool"], "not installed"),
        (["sh", "-c", "echo why; exit 4"], "4: why"),
    ],
)
def test_a_command_that_hangs_is_missing_or_fails_says_so(command, words):
    with pytest.raises(NodeError, match=words):
        commands.run(command, seconds=0.3 if command[0] == "sleep" else 30)


def test_a_command_that_outlives_a_killed_run_keeps_the_lock(tmp_path, monkeypatch):
    monkeypatch.setattr(lock, "LOCK", str(tmp_path / "lock"))
    release = tmp_path / "release"
    run = os.fork()
    if not run:
        with lock.node_lock(0):
            commands.run(["sh", "-c", 'kill -9 $PPID; until [ -e "$0" ]; do sleep 0.02; done', str(release)])
    os.waitpid(run, 0)
    try:
        with pytest.raises(NodeError, match="Another daxready run"), lock.node_lock(0):
            pass
    finally:
        release.touch()
    with lock.node_lock(30):
        assert release.exists()


@pytest.mark.parametrize(
    ("release", "family"),
    [('ID=rocky\nID_LIKE="rhel centos"', "redhat"), ('ID="sles"\nID_LIKE="suse"', "suse"), ("ID=arch", "unknown")],
)
def test_families(release, family):
    assert host.family_of(release) == family


def test_undoing_an_fstab_change_that_never_took_effect_adds_no_second_line():
    old = FstabLine(0, f"UUID={UUID}", "/old", "xfs", ("nofail",), None, "data0")
    text = fstab.with_changes("", [(None, old)])
    assert fstab.with_changes(text, [(old._replace(path="/new"), old)]) == text
