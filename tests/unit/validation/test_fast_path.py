"""Judging measurements that no guest can produce."""

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.layout.recipe import mkfs_command
from ansible_collections.daxready.pmem.plugins.module_utils.matching.audit import Audit, Expectation
from ansible_collections.daxready.pmem.plugins.module_utils.model.node import BadRange
from ansible_collections.daxready.pmem.validation.pmem_validate import geometry, probe
from ansible_collections.daxready.pmem.validation.pmem_validate.checks import causes, judging
from ansible_collections.daxready.pmem.validation.pmem_validate.geometry import Geometry
from ansible_collections.daxready.pmem.validation.pmem_validate.options import Options
from ansible_collections.daxready.pmem.validation.pmem_validate.schedule import run_checks
from ansible_collections.daxready.pmem.validation.pmem_validate.targets import Target
from pictured_node import GIB, HOST, MOUNT, NAMESPACE, REGION, UUID, VOLUME, facts

FAST_PATH = ("page-cache-bypass", "huge-pages", "nt-store", "cpu-cache-bypass")
DEVDAX = NAMESPACE._replace(mode="devdax", device="/dev/dax0.0", volumes=())
TIMES = {"cached_ns": 5, "flushed_ns": 300, "sse2_ns": 290, "avx_ns": 310}
GOOD = {
    "page-cache": {"statx_dax": True, "map_sync": True, "pages": 512, "cached_pages": 0},
    "faults": {"map_sync": True, "bytes": 64 << 20, "faults": 32, "units": 32, "whole_units": 32, "aligned_units": 32},
    "file-stores": {"control": True, "map_sync": True, "sse2": True},
    "device-stores": {"map_sync": True, "sse2": True},
    "cpu-cache": TIMES,
}


@pytest.fixture
def run(monkeypatch):
    """Gives each check's status and cause, and under "asked" what the probe was asked."""

    def run(node, free=GIB, seen=None, **options):
        asked = []

        def measure(_seconds, command, *operands):
            asked.append((command, *operands))
            return {**GOOD[command], **(seen or {}).get(command, {})}

        monkeypatch.setattr(probe, "measure", measure)
        monkeypatch.setattr(geometry, "read", lambda _mount: Geometry(free=free, stripe_unit=2 << 20))
        found = run_checks(node, Options(only=FAST_PATH, **options))
        return {"asked": asked, **{finding.id: finding.result[:2] for finding in found}}

    return run


def test_a_good_mount_passes_and_is_timed_last(run):
    outcome = run(facts())
    assert [outcome[check] for check in FAST_PATH] == [("pass", None)] * 4
    assert outcome["asked"][-1] == ("cpu-cache", "/mnt/data0", 0, "streaming")


@pytest.mark.parametrize(
    ("command", "seen", "check", "expected"),
    [
        ("page-cache", {"map_sync": False}, "page-cache-bypass", ("fail", "no-map-sync")),
        ("page-cache", {"cached_pages": 1}, "page-cache-bypass", ("fail", "dax-inactive")),
        ("page-cache", {"statx_dax": False}, "page-cache-bypass", ("fail", "dax-inactive")),
        ("faults", {"map_sync": False}, "huge-pages", ("fail", "dax-inactive")),  # the page cache's large folios
        ("faults", {"whole_units": 0}, "huge-pages", ("fail", "kernel-small-pages")),
        ("faults", {"whole_units": 28, "aligned_units": 28}, "huge-pages", ("fail", "fragmented")),
        ("faults", {"whole_units": 29, "aligned_units": 29}, "huge-pages", ("pass", None)),
        ("faults", {"faults": 0}, "huge-pages", ("error", "faults-not-counted")),
        ("file-stores", {"avx": False}, "nt-store", ("fail", "wrong-bytes")),
        ("file-stores", {"map_sync": False}, "nt-store", ("fail", "dax-inactive")),
        ("file-stores", {"control": False}, "nt-store", ("error", "control-failed")),
        ("cpu-cache", {"avx_ns": 6}, "cpu-cache-bypass", ("fail", "stores-cached")),
        ("cpu-cache", {"flushed_ns": 7}, "cpu-cache-bypass", ("warn", "no-contrast")),
        ("cpu-cache", {"cached_ns": 0, "flushed_ns": 0}, "cpu-cache-bypass", ("warn", "no-contrast")),
    ],
)
def test_a_bad_measurement(run, command, seen, check, expected):
    assert run(facts(), seen={command: seen})[check] == expected


@pytest.mark.parametrize(
    ("node", "options", "expected"),
    [
        (facts(), {"passive": True}, ("skip", "passive")),
        (facts(namespace=NAMESPACE._replace(bad_ranges=(BadRange(0, 512),))), {}, ("error", "bad-blocks")),
        (facts(region=REGION._replace(bad_ranges=(BadRange(0, 512),))), {}, ("error", "bad-blocks")),
        (facts(region=REGION._replace(bus="nfit_test.0")), {}, ("error", "simulated-memory")),
        (facts(host=HOST._replace(tools=frozenset())), {}, ("error", "missing-tool")),
        (facts(namespace=DEVDAX._replace(system_ram=True)), {"scratch": ("data0",)}, ("skip", "system-ram")),
        (
            facts(audit=Audit((Expectation("data0", NAMESPACE, filesystem="none"),), ())),
            {},
            ("skip", "application-owned"),
        ),
    ],
)
def test_what_is_never_probed(run, node, options, expected):
    outcome = run(node, **options)
    assert outcome["asked"] == []
    assert [outcome[check] for check in FAST_PATH] == [expected] * 4


@pytest.mark.parametrize(
    ("node", "scratch", "expected"),
    [
        (facts(namespace=DEVDAX), (), ("skip", "not-scratch")),
        (facts(namespace=DEVDAX._replace(users=("process 7",))), ("data0",), ("error", "scratch-in-use")),
        (facts(namespace=DEVDAX, privileged=False), ("data0",), ("error", "unprivileged")),
        (facts(namespace=DEVDAX), ("data1",), ("skip", "not-scratch")),
    ],
)
def test_a_devdax_is_only_read_unless_it_is_idle_scratch(run, node, scratch, expected):
    outcome = run(node, scratch=scratch)
    assert [words[0] for words in outcome["asked"]] == ["page-cache", "faults"]
    assert outcome["cpu-cache-bypass"] == expected


def test_a_scratch_file_takes_half_of_the_free_space_at_most(run):
    assert ("faults", "/mnt/data0", 0, 10 << 20) in run(facts(), free=21 << 20)["asked"]


def test_an_emulated_cpu_is_not_timed(run):
    assert run(facts(cpu=probe.Cpu(emulated=True)))["cpu-cache-bypass"] == ("skip", "emulated-cpu")


@pytest.mark.parametrize(
    ("seen", "cause"), [({"cached_pages": 9}, "direct-io-cached"), ({"read_back": 0}, "wrong-bytes")]
)
def test_direct_io_can_fail(seen, cause):
    assert judging.direct_io({"read_back": True, "pages": 512, "cached_pages": 0, **seen})[:2] == ("fail", cause)


@pytest.mark.parametrize(("kernel", "cause"), [("5.14.0-427.el9", "reflink"), ("6.1.0", "mounted-without-dax")])
def test_reflink_is_blamed_only_on_kernels_that_mind_and_never_reformatted(kernel, cause):
    mount = MOUNT._replace(options=("rw",))
    target = Target(NAMESPACE, VOLUME._replace(signature=VOLUME.signature._replace(reflink=True)), mount)
    result = causes.why_no_dax(target, mount, Geometry(), kernel)
    assert result.cause == cause
    assert "mkfs" not in result.remedy


def test_a_remedy_that_erases_says_so_and_finds_its_device_by_uuid():
    mount = MOUNT._replace(path="/mnt/a b;c", filesystem="btrfs")
    result = causes.why_no_dax(Target(NAMESPACE, VOLUME, mount), mount, Geometry(), "6.1")
    assert result.cause == "filesystem-without-dax"
    assert all(text in result.remedy for text in ("erases", f"by-uuid/{UUID}", "umount '/mnt/a b;c' &&"))
    assert "/dev/pmem0" not in result.remedy


@pytest.mark.parametrize(("filesystem", "force"), [("xfs", "-f"), ("ext4", "-F")])
def test_a_remedy_makes_the_filesystem_that_provisioning_would(filesystem, force):
    mount = MOUNT._replace(filesystem=filesystem)
    remedy = causes.why_no_dax(Target(NAMESPACE, VOLUME, mount), mount, Geometry(block_size=1024), "6.1").remedy
    tool, *arguments = mkfs_command(filesystem, '"$device"', UUID)
    assert [tool, force, *arguments] in [step.split() for step in remedy.split(" && ")]


def test_a_device_without_dax_is_named():
    result = causes.why_no_dax(Target(NAMESPACE, VOLUME, MOUNT), MOUNT, Geometry(device_has_dax=False), "6.1")
    assert result.cause == "device-without-dax"
