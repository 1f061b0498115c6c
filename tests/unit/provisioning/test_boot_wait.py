"""How long a boot waits for the memory."""

import re

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.adapters.boot import device_wait
from ansible_collections.daxready.pmem.plugins.module_utils.layout import boot_wait
from ansible_collections.daxready.pmem.plugins.module_utils.model.node import Host, Node, Region
from ansible_collections.daxready.pmem.plugins.module_utils.operations.export.describing import export_node
from support.machine import GIB

DATA = {"name": "data"}
OWN_WAIT = {**DATA, "mount_options": "x-systemd.device-timeout=20min"}


def waits(machine):
    return re.findall(r"device-timeout=(\w+)", machine.fstab)


def as_release_1_left_it(machine):
    """It wrote its fixed wait also before an operator's own, and recorded nothing of what it had applied."""
    machine.fstab = re.sub(
        r"nofail,(x-systemd.device-timeout=90s,)?", "nofail,x-systemd.device-timeout=60s,", machine.fstab
    )
    machine.record = machine.record._replace(applied=())


@pytest.mark.parametrize(
    ("gib_a_region", "of_site", "seconds"),
    [(4, None, 90), (756, None, 390), (3024, None, 1470), (30000, None, 3600), (756, 1200, 1200), (756, 10, 390)],
)
def test_it_grows_with_the_capacity_and_is_never_less_than_the_sites(gib_a_region, of_site, seconds):
    regions = tuple(Region(f"region{number}", gib_a_region * GIB, 0) for number in range(2))
    assert boot_wait.by_default(Node(Host(device_wait=of_site), regions=regions)) == seconds


def test_a_large_node_gets_a_longer_wait_in_fstab(new_machine):
    machine = new_machine({"size": 3024 * GIB})
    assert not machine.provision(namespaces={**DATA, "size": "1GiB"})
    assert waits(machine) == ["750s"]


@pytest.mark.parametrize("busy", [False, True])
def test_the_fixed_wait_of_release_1_is_replaced_without_a_remount(small, busy):
    small.provision()
    as_release_1_left_it(small)
    if busy:
        small.busy[small.mounts[0].path] = ("process 7 (db)",)
    assert not small.plan().warnings
    assert not small.provision()
    assert waits(small) == ["90s"]
    assert not [step for step in small.done if "mount " in step]
    assert not small.plan().steps


def test_the_variable_sets_it_and_taking_the_variable_out_says_so(small):
    small.provision()
    for seconds in (600, 300):
        assert not small.plan(boot_wait=seconds).warnings
        small.provision(boot_wait=seconds)
        assert waits(small) == [f"{seconds}s"]
        assert not [step for step in small.done if "mount " in step]
    (warning,) = small.plan().warnings
    assert "=90s instead of x-systemd.device-timeout=300s" in warning


@pytest.mark.parametrize("declared_now", [OWN_WAIT, DATA])
@pytest.mark.parametrize("from_release_1", [False, True])
def test_an_operators_own_option_is_the_only_one(small, declared_now, from_release_1):
    small.provision(namespaces=OWN_WAIT)
    if from_release_1:
        as_release_1_left_it(small)
    assert not small.provision(namespaces=declared_now, boot_wait=600)
    assert waits(small) == ["20min"]


def test_a_wait_that_was_raised_by_hand_in_a_line_of_release_1_is_kept(small):
    small.provision()
    as_release_1_left_it(small)
    small.fstab = small.fstab.replace("=60s", "=1200s")
    assert not small.provision()
    assert waits(small) == ["1200s"]
    assert not small.plan().steps


def test_export_does_not_take_the_recipes_wait_for_a_wish(small):
    small.provision()
    small.record = small.record._replace(applied=())
    (entry,) = export_node(small.read(small.layout(namespaces=[]))).variables["pmem_namespaces"]
    assert "mount_options" not in entry


@pytest.mark.parametrize(
    ("files", "seconds"),
    [
        ({"etc/system.conf": "[Manager]\n#DefaultTimeoutStartSec=90s"}, None),
        ({"etc/system.conf": "DefaultTimeoutStartSec=1200s"}, 1200),
        ({"etc/system.conf": "DefaultDeviceTimeoutSec = 5min 30s\nDefaultTimeoutStartSec=20"}, 330),
        (
            {"etc/system.conf": "DefaultTimeoutStartSec=100", "lib/system.conf.d/a.conf": "DefaultTimeoutStartSec=200"},
            200,
        ),
        ({"etc/system.conf.d/a.conf": "", "lib/system.conf.d/a.conf": "DefaultTimeoutStartSec=200"}, None),
        ({"etc/system.conf": "DefaultTimeoutStartSec=100", "cmdline": "ro systemd.default_timeout_start_sec=7m"}, 420),
        ({"etc/system.conf": "DefaultTimeoutStartSec=infinity"}, 3600),
        ({"etc/system.conf": "DefaultTimeoutStartSec=100\nDefaultTimeoutStartSec=long"}, 100),
    ],
)
def test_the_sites_wait_is_read_as_systemd_reads_it(tmp_path, monkeypatch, files, seconds):
    monkeypatch.setattr(device_wait, "DIRECTORIES", (str(tmp_path / "lib"), str(tmp_path / "etc")))
    monkeypatch.setattr(device_wait, "COMMAND_LINE", str(tmp_path / "cmdline"))
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert device_wait.read() == seconds
