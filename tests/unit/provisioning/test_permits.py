"""The three grounds on which data may be lost, and what is no ground."""

import re
from pathlib import Path

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.base.errors import NodeError
from ansible_collections.daxready.pmem.plugins.module_utils.model.record import KnownRegion, Record
from ansible_collections.daxready.pmem.plugins.module_utils.planner.permits import consent
from support.formats import IN_PROGRESS, IN_PROGRESS_AT
from support.machine import GIB
from support.stories import DEFAULT, UNSAMPLED, after, failed_in, killed_in, mounted, refusal

NONE = {"name": "data", "filesystem": "none"}
DEVDAX = {"name": "heap", "mode": "devdax"}


def test_only_one_module_makes_permits():
    code = Path(consent.__file__).parents[1]
    makers = [path.name for path in code.rglob("*.py") if re.search(r"\bPermit(\(|\._make)", path.read_text())]
    assert makers == ["consent.py"]


@pytest.mark.parametrize("region", [{"labels": "uninitialised"}, {"labels": "unsupported"}, {"virtio": True}])
@pytest.mark.parametrize("offset", [UNSAMPLED, 63 * GIB + UNSAMPLED])
def test_one_byte_on_a_new_module_needs_consent(new_machine, region, offset):
    machine = new_machine(region)
    machine.plant(machine.banks[0].labels[0].dev, offset)
    message = refusal(machine, "needs-consent")
    assert f"{'5.01 MiB' if offset < GIB else '63 GiB'} from its start" in message and 'add "data0"' in message
    assert not machine.provision(allow_destroy="data0")
    assert mounted(machine).keys() == {"/mnt/pmem0"}


def test_a_hand_made_namespace_is_formatted_or_removed_only_if_every_byte_is_zero(machine):
    for region in (0, 1):
        machine.by_hand(region, name=f"data{region}", plant=False)
    machine.plant("data1", UNSAMPLED)
    message = refusal(machine, "foreign-data")
    assert "data1 holds data" in message and "data0" not in message
    assert "data1 would be removed by the teardown" in refusal(machine, "needs-consent", teardown=True)
    assert not machine.provision(namespaces={"name": "data0", "regions": 0, "state": "absent"})
    assert "(every byte of it is zero)" in machine.done[0]
    assert [label.name for label in machine.all_labels()] == ["data1"]


@pytest.mark.parametrize("tool", ["read", "blkid"])
def test_what_cannot_be_read_is_not_empty(new_machine, tool):
    machine = new_machine({"labels": "uninitialised"}, {})
    machine.by_hand(1, name="data1", plant=False)
    machine.broken_tool = tool
    found = {refusal.code: refusal.found for refusal in machine.provision()}
    assert "can't be read" in found["needs-consent"] and "data1 (" in found["unreadable"]
    assert not machine.done


def test_new_namespaces_in_free_space_are_not_read_and_new_modules_only_once(new_machine):
    machine = new_machine({}, {"labels": "uninitialised"})
    assert not machine.provision()
    assert machine.looks.count("read") == 1
    assert not any(label.is_counting for label in machine.all_labels())
    assert not [path for path in machine.files if path.startswith("/run/")]


def test_a_kernel_that_counts_no_writes_costs_reading_and_nothing_else(new_machine):
    machine = new_machine({}, {"labels": "uninitialised"})
    machine.can_count_writes = False
    assert not machine.provision()
    assert len(machine.mounts) == 2


@pytest.mark.parametrize("filesystem", ["xfs", "ext4"])
@pytest.mark.parametrize("lost", ["nothing", "the record", "the fstab line"])
def test_a_damaged_filesystem_is_not_formatted_even_if_all_of_it_is_gone(small, filesystem, lost):
    small.provision(namespaces={"name": "data", "filesystem": filesystem})
    small.mounts.clear()
    small.zero("data0", 0, small.namespace("data0").usable)
    if lost == "the record":
        small.record = Record()
    elif lost == "the fstab line":
        small.fstab = small.fstab.splitlines(keepends=True)[0]
    message = refusal(small, "damaged-filesystem", namespaces={"name": "data"})
    assert ("xfs_repair" in message, "e2fsck" in message) == (filesystem == "xfs", filesystem == "ext4")
    refusal(small, "needs-consent", namespaces={"name": "data"}, teardown=True)
    assert not small.provision(namespaces={"name": "data"}, allow_destroy="data0")


@pytest.mark.parametrize("damage", ["zeroed", "in progress"])
def test_a_damaged_filesystem_is_not_formatted_after_a_reinstall_either(small, damage):
    small.provision()
    small.plant("data0", UNSAMPLED)
    if damage == "zeroed":
        small.zero("data0")
    else:
        small.write(small.locate("data0")[1], IN_PROGRESS_AT, 1, IN_PROGRESS)
    small.reinstall()
    assert "xfs_repair" in refusal(small, "foreign-data")


@pytest.mark.parametrize("lost", ["nothing", "the record", "the rule"])
@pytest.mark.parametrize(
    "change",
    [
        {"namespaces": {"name": "data", "state": "absent"}},
        {"namespaces": NONE, "teardown": True},
        {"namespaces": {"name": "data", "mount": "/data"}},
    ],
)
def test_an_applications_namespace_needs_consent_even_while_it_is_zero(small, change, lost):
    small.provision(namespaces=NONE)
    if lost == "the record":
        small.record = Record()
    elif lost == "the rule":
        del small.files["/etc/udev/rules.d/90-daxready.rules"]
    refusal(small, "needs-consent", **change)
    assert not small.provision(**change, allow_destroy="data0")


def test_a_namespace_that_is_declared_an_applications_needs_consent_after_a_reinstall(small):
    small.provision(namespaces=NONE)
    small.reinstall()
    refusal(small, "needs-consent", namespaces=NONE, teardown=True)


def test_a_zero_namespace_that_fstab_refers_to_is_not_empty(small):
    namespace = small.by_hand(0, name="data0", plant=False)
    small.fstab += f"{namespace.device} /theirs xfs defaults 0 0\n"
    refusal(small, "foreign-data")
    refusal(small, "foreign-fstab-line", allow_destroy="all")


@pytest.mark.parametrize("enabled", [True, False])
@pytest.mark.parametrize("mode", ["fsdax", "devdax"])
def test_the_temporary_name_is_no_evidence(small, mode, enabled):
    small.by_hand(0, name="heap0.new", mode=mode, plant=False)
    small.plant("heap0.new", UNSAMPLED)
    if not enabled:
        small.disable_namespace("heap0.new")
    for variables in ({}, {"allow_destroy": "heap0"}, {"teardown": True}):
        assert 'add "heap0.new"' in refusal(small, "needs-consent", namespaces=DEVDAX, **variables)
    assert not small.provision(namespaces=DEVDAX, allow_destroy="heap0.new")


@pytest.mark.parametrize("offset", [0, UNSAMPLED])
@pytest.mark.parametrize("reboot", [False, True])
def test_a_failed_mkfs_leaves_no_licence(small, offset, reboot):
    failed_in(small, "mkfs")
    if reboot:
        small.reboot()
    small.plant("data0", offset)
    assert "interrupted" in refusal(small, "foreign-data")


@pytest.mark.parametrize("filesystem", ["xfs", "ext4"])
@pytest.mark.parametrize("written", [False, True])
def test_the_debris_of_a_killed_mkfs_is_told_from_data(small, filesystem, written):
    entry = {"name": "data", "filesystem": filesystem}
    killed_in(small, "mkfs", 2, namespaces=entry)
    if written:
        small.plant("data0", UNSAMPLED)
        refusal(small, "foreign-data", namespaces=entry)
    else:
        assert not small.provision(namespaces=entry)
        assert small.mounts


def test_a_write_between_two_stages_ends_the_evidence(small):
    after(small, "create namespace", lambda: small.plant("data0", UNSAMPLED))
    assert [refusal.code for refusal in small.provision()] == ["foreign-data"]
    assert small.planted() and not small.mounts


def test_consent_that_was_withdrawn_after_a_failure_is_not_remembered(small):
    small.destroy_namespace(small.by_hand(0).dev)
    assert small.provision()
    failed_in(small, "erase", allow_destroy="data0")
    refusal(small, "foreign-data")


def test_what_a_killed_run_freed_needs_no_second_consent_and_the_old_name_covers_nothing_new(small):
    small.provision(namespaces=DEVDAX)
    small.plant("heap0", UNSAMPLED)
    killed_in(small, "mkfs", 2, namespaces=DEFAULT, allow_destroy="heap0", wipe="signatures")
    assert not small.planted() and not small.provision(namespaces=DEFAULT)
    small.mounts.clear()
    small.zero("data0")
    refusal(small, "damaged-filesystem", namespaces=DEFAULT, allow_destroy="heap0")


def test_consent_for_the_old_name_does_not_cover_what_is_known_to_be_written_since(small):
    small.provision(namespaces=DEVDAX)
    failed_in(small, "mkfs", namespaces=DEFAULT, allow_destroy="heap0")
    small.plant("data0", UNSAMPLED)
    refusal(small, "foreign-data", namespaces=DEFAULT, allow_destroy="heap0")


@pytest.mark.parametrize("renewed", [False, True])
def test_noise_is_free_only_where_daxready_made_it_so(small, renewed):
    small.banks[0].media.write(0, 64 * GIB, "noise")
    if renewed:
        small.record = Record(renewed=(small.read(small.layout()).regions[0].key,))
        assert not small.provision()
        assert not small.record.renewed
    else:
        (refused,) = small.provision()
        assert "after Memory Mode or an erase" in refused.found


def test_a_label_less_region_is_empty_again_after_a_teardown(new_machine):
    machine = new_machine({"labels": "unsupported"})
    machine.provision()
    machine.plant(machine.all_labels()[0].dev, UNSAMPLED)
    assert not machine.provision(teardown=True, allow_destroy="data0")
    machine.reinstall()
    assert not machine.provision()


@pytest.mark.parametrize("entry", [{"name": "data"}, NONE])
def test_virtio_pmem_gets_a_uuid_and_converges(new_machine, entry):
    machine = new_machine({"virtio": True})
    assert not machine.provision(namespaces=entry)
    assert machine.mounts or machine.links
    assert machine.plan(namespaces=entry)[:3] == ((), (), ())


def test_forgetting_the_regions_of_another_nodes_record_covers_no_data(in_service):
    in_service.record = Record(regions=(KnownRegion("elsewhere", 0, 0, ("data0",)),))
    assert 'add "missing:0"' in in_service.plan().warnings[0]
    refusal(in_service, "needs-consent", namespaces={"name": "data", "mode": "devdax"}, allow_destroy="missing:0")
    assert not in_service.provision(allow_destroy="missing:0")
    assert not in_service.plan().warnings and len(in_service.planted()) == 2


def test_another_nodes_record_does_not_rename_a_damaged_label_less_namespace(new_machine):
    machine = new_machine({"labels": "unsupported"})
    machine.provision()
    machine.mounts.clear()
    machine.zero(machine.all_labels()[0].dev)
    machine.record = Record(regions=(KnownRegion("elsewhere", 0, 0, ("data0",)),))
    assert 'add "data0"' in refusal(machine, "damaged-filesystem")


def test_the_remedy_names_consent_that_covers_nothing_else(new_machine):
    shared = {"labels": "uninitialised", "modules": ("nmem0",), "socket": 0}
    machine = new_machine(shared, shared)
    machine.by_hand(1, mode="raw")
    entry = {"name": "a", "regions": 0}
    assert 'add "region:1"' in refusal(machine, "needs-consent", namespaces=entry)
    refusal(machine, "needs-consent", namespaces=entry, allow_destroy="region:0")
    assert not machine.provision(namespaces=entry, allow_destroy="region:1")


@pytest.mark.parametrize("name", ["twin", "my data"])
def test_the_remedy_gives_the_uuid_where_the_name_would_not_do(machine, name):
    namespace = machine.by_hand(0, name=name)
    machine.by_hand(1, name="twin")
    assert f'add "{namespace.uuid}"' in refusal(machine, "in-the-way", namespaces={"name": "a", "regions": 0})


def test_a_namespace_that_another_entry_names_too_is_not_removed_or_formatted(small):
    namespace = small.by_hand(0, filesystem="xfs", mount="/kept")
    kept = {"name": "kept", "uuid": namespace.volumes[0].signature.uuid}
    for change in ({"state": "absent"}, {"filesystem": "ext4", "mount": "/other"}):
        entries = [kept, {"name": "gone", "uuid": namespace.uuid, **change}]
        assert "with kept" in refusal(small, "shared-namespace", namespaces=entries, allow_destroy="all")


def test_labels_are_not_written_under_a_kept_namespace_on_the_same_modules(new_machine):
    shared = {"labels": "uninitialised", "modules": ("nmem0",)}
    machine = new_machine(shared, shared)
    machine.by_hand(1, mode="raw", filesystem="ext4", mount="/kept")
    entries = [{"name": "new", "regions": 0}, {"name": "kept", "regions": 1, "mount": "/kept"}]
    assert "destroy kept" in refusal(machine, "shared-modules", namespaces=entries, allow_destroy="all")


def test_the_note_of_an_interrupted_labelling_is_no_licence(new_machine):
    machine = new_machine({"labels": "uninitialised"})
    killed_in(machine, "ndctl", 1)
    machine.plant(machine.all_labels()[0].dev, UNSAMPLED)
    machine.set_region_enabled(machine.banks[0], False)
    assert [refusal.code for refusal in machine.provision()] == ["needs-consent"]
    assert machine.planted() and machine.banks[0].picture.labels == "uninitialised"


@pytest.mark.parametrize("line", ["/dev/vg{vg}/lv /srv ext4 defaults", "UUID=0b /srv xfs logdev={device},nofail"])
def test_nothing_goes_that_the_boot_needs(small, line):
    namespace = small.by_hand(0, name="data0", filesystem="LVM2_member")
    small.fstab += line.format(vg=namespace.volumes[0].signature.uuid[:8], device=namespace.device) + " 0 0\n"
    for change in ({}, {"teardown": True}):
        assert "Line 2" in refusal(small, "needed-at-boot", allow_destroy="all", **change)


def test_a_node_whose_boot_cannot_be_followed_is_refused(in_service, monkeypatch):
    def fail(_node):
        raise NodeError("lvm did not answer")

    monkeypatch.setattr(in_service.release.module("adapters.boot_needs"), "read", fail)
    assert "lvm did not answer" in refusal(in_service, "unknown", teardown=True, allow_destroy="all")
    assert not in_service.provision()
