"""Intent against drift, other people's lines and options, and mount changes that fail."""

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.base.errors import NodeError
from ansible_collections.daxready.pmem.plugins.module_utils.matching.mountable import obstacles_to_dax
from ansible_collections.daxready.pmem.plugins.module_utils.model.node import Signature, Volume
from ansible_collections.daxready.pmem.plugins.module_utils.model.record import Record
from ansible_collections.daxready.pmem.plugins.module_utils.operations.export.describing import export_node
from support.machine import MIB
from support.stories import after, killed_in, mounted, refusal

DATA = {"name": "data"}
BUSY = ("process 7 (db)",)
RULES = "/etc/udev/rules.d/90-daxready.rules"


def forget(machine, what):
    if what == "the record":
        machine.record = Record()
    elif what == "what was applied":  # as in a record of release 1.0.0
        machine.record = machine.record._replace(applied=())


def exported(machine):
    return export_node(machine.read(machine.layout(namespaces=[]))).variables["pmem_namespaces"]


@pytest.mark.parametrize("lost", ["nothing", "what was applied", "the record"])
@pytest.mark.parametrize("reboot", [False, True])
@pytest.mark.parametrize("drift", [(",dax,", ","), (",nofail", ""), ("noatime", "_netdev"), ("=90s", "=0")])
def test_a_drifted_line_is_repaired_and_dax_stays_on(in_service, drift, reboot, lost):
    fstab = in_service.fstab
    in_service.fstab = fstab.replace(*drift)
    forget(in_service, lost)
    if reboot:
        in_service.reboot()
    assert not in_service.provision()
    assert in_service.fstab == fstab and [mount.dax for mount in in_service.mounts] == [True, True]
    assert any("unmount" in step for step in in_service.done) == (reboot and drift[0] == ",dax,")


@pytest.mark.parametrize(
    "drift", [("/srv/a", "/elsewhere"), (",prjquota", ""), ("prjquota", "nodevv"), ("UUID=", "UUID=f")]
)
def test_keys_that_are_left_out_keep_what_was_applied_and_not_what_drifted(small, drift):
    small.provision(namespaces={**DATA, "mount": "/srv/a", "mount_options": "prjquota", "dax": False})
    root, line = small.fstab.splitlines(keepends=True)
    small.fstab = root + line.replace(*drift)
    small.reboot()
    assert [(e["mount"], e["mount_options"], e["dax"]) for e in exported(small)] == [("/srv/a", ["prjquota"], False)]
    assert not small.provision(namespaces=DATA)
    assert small.fstab == root + line
    assert [(mount.path, mount.dax) for mount in small.mounts] == [("/srv/a", False)]


def test_dax_false_from_release_1_is_kept_when_the_key_is_left_out(small):
    small.provision(namespaces={**DATA, "dax": False, "mount_options": "prjquota"})
    forget(small, "what was applied")
    assert not small.provision(namespaces=DATA)
    assert small.done == ["record the layout in /var/lib/daxready"]


def test_an_option_added_to_the_line_by_hand_is_named_as_it_goes(small):
    small.provision()
    small.fstab = small.fstab.replace(",dax,", ",dax,prjquota,")
    small.reboot()
    assert "removes prjquota" in small.plan().warnings[0]
    small.provision()
    assert "prjquota" not in small.fstab and "prjquota" not in small.mounts[0].options


def test_a_deleted_or_drifted_udev_rule_is_repaired_from_the_record(small):
    small.provision(namespaces={**DATA, "filesystem": "none", "owner": 7, "permissions": "0660"})
    rules = small.files[RULES]
    for drifted in ("", rules.replace("0660", "0666")):
        small.files[RULES] = drifted
        assert not small.provision(namespaces=DATA, allow_destroy="all")
        assert small.files[RULES] == rules and not small.mounts


def test_an_adopted_filesystem_whose_line_was_deleted_comes_back(small):
    small.by_hand(0, name="data0", filesystem="ext4", mount="/old")
    small.provision()
    fstab = small.fstab
    small.fstab = fstab.splitlines(keepends=True)[0]
    small.reboot()
    assert not small.provision()
    assert (small.fstab, mounted(small)) == (fstab, {"/old": "data0"})


@pytest.mark.parametrize("busy", [(), BUSY])
def test_an_option_that_the_kernel_rejects_is_refused_first(in_service, busy):
    in_service.busy["/mnt/pmem0"] = busy
    entry = {"name": "data0", "regions": 0, "mount_options": "nodevv"}
    assert "does not accept the options nodevv (xfs: Unknown" in refusal(
        in_service, "bad-mount-option", namespaces=entry
    )


def test_a_rejected_option_is_refused_before_anything_is_made(machine):
    refusal(machine, "bad-mount-option", namespaces={**DATA, "mount_options": "nodelalloc"})
    refusal(machine, "bad-mount-option", namespaces={**DATA, "filesystem": "ext4", "mount_options": "data=journal"})


def test_a_busy_mount_gets_no_option_that_could_not_be_tried(in_service):
    in_service.busy["/mnt/pmem0"], in_service.broken_tool = BUSY, "trial mount"
    assert "next boot" in refusal(in_service, "bad-mount-option", namespaces={**DATA, "mount_options": "prjquota"})
    assert not in_service.provision(namespaces={**DATA, "mount_options": "nodev"})


def test_a_slip_that_release_1_left_in_the_line_is_not_inherited(small):
    small.provision()
    forget(small, "what was applied")
    small.fstab = small.fstab.replace(",dax,", ",dax,nodevv,nosuid,")
    small.reboot()
    assert not small.provision()
    assert "nodevv" not in small.fstab and "nosuid" in small.mounts[0].options


def test_a_mount_that_fails_all_the_same_is_put_back_with_its_line(in_service):
    before = (in_service.fstab, sorted(mounted(in_service).items()), set(in_service.sealed), in_service.record)
    swapped = [
        {"name": "data0", "regions": 0, "mount": "/mnt/pmem1"},
        {"name": "data1", "regions": 1, "mount": "/srv/new", "mount_options": "nodevv"},
    ]
    in_service.broken_tool = "trial mount"
    with pytest.raises(NodeError, match=r"Could not mount data1.*/mnt/pmem0 was restored.*/mnt/pmem1 was restored"):
        in_service.provision(namespaces=swapped)
    assert (in_service.fstab, sorted(mounted(in_service).items()), in_service.sealed, in_service.record) == before
    assert all(mount.dax for mount in in_service.mounts)
    assert not in_service.plan().steps


def test_a_first_mount_that_fails_leaves_no_line_and_takes_no_other_down(machine):
    machine.broken_tool = "trial mount"
    entries = [{"name": "a", "regions": 0}, {"name": "b", "regions": 1, "mount_options": "nodevv"}]
    with pytest.raises(NodeError, match="Could not mount b"):
        machine.provision(namespaces=entries)
    assert mounted(machine) == {"/mnt/a": "a"} and all(machine.next_boot().values())
    assert "/mnt/a" in machine.fstab and machine.sealed == {"/mnt/a"}


def test_a_failure_after_the_last_mount_takes_nothing_back(in_service):
    after(in_service, "mount data1", lambda: setattr(in_service, "broken_tool", "chown"))
    with pytest.raises(NodeError, match="Could not set owner 7 on /srv/data0"):
        in_service.provision(namespaces={**DATA, "mount": "/srv/{name}", "owner": 7})
    assert set(mounted(in_service)) == {"/srv/data0", "/srv/data1"} and "/mnt/" not in in_service.fstab


@pytest.mark.parametrize("change", [{"namespaces": {**DATA, "mount": "/srv/{name}"}}, {"teardown": True}])
def test_a_full_root_disk_is_refused_first(in_service, change):
    in_service.root_is_full = True
    assert "/etc/fstab can't be written: No space" in refusal(in_service, "unwritable", **change, allow_destroy="all")
    assert not in_service.provision()


def test_an_option_for_systemd_alone_changes_without_a_remount(in_service):
    assert not in_service.provision(namespaces={**DATA, "mount_options": "x-systemd.device-timeout=20min"})
    assert "=20min" in in_service.fstab and not any("unmount" in step for step in in_service.done)


@pytest.mark.parametrize(("filesystem", "option"), [("xfs", "prjquota"), ("ext4", "nodelalloc")])
def test_the_options_of_an_adopted_mount_are_carried_over_and_exported(small, filesystem, option):
    listed = (option, "dax", "relatime", *(("inode64", "logbufs=8") if filesystem == "xfs" else ("stripe=512",)))
    small.by_hand(0, name="data0", filesystem=filesystem, mount="/old", mount_options=listed)
    assert exported(small)[0]["mount_options"] == [option]
    assert not small.provision(namespaces=DATA)
    assert f"local-fs.target,{option},x-daxready" in small.fstab and not any("unmount" in s for s in small.done)
    assert exported(small)[0]["mount_options"] == [option]
    small.provision(namespaces={**DATA, "mount_options": "nodev"})
    assert {option, "nodev"} <= set(small.mounts[0].options)
    small.provision(namespaces={**DATA, "mount_options": []})
    assert not {option, "nodev"} & set(small.mounts[0].options)


@pytest.mark.parametrize("source", ["UUID=0b", "UUID=7e57ab1e-0000-4000-8000-000000000001", "/dev/sdz"])
@pytest.mark.parametrize("lost", ["nothing", "what was applied", "the record"])
@pytest.mark.parametrize("comes_first", [False, True])
def test_a_copy_of_daxreadys_line_for_another_disk_is_kept(small, source, lost, comes_first):
    small.provision()
    root, own = small.fstab.splitlines(keepends=True)
    copy = f"{source} /backup {own.split(' ', 2)[2]}"
    small.fstab = root + (copy + own if comes_first else own + copy)
    forget(small, lost)
    assert not small.provision(namespaces={**DATA, "mount": "/moved"})
    assert copy in small.fstab and mounted(small) == {"/moved": "data0"}
    for _ in range(2):
        assert not small.provision(namespaces=DATA, teardown=True, allow_destroy="all")
        assert small.fstab == root + copy


def test_a_device_that_a_process_holds_is_not_mounted(in_service):
    in_service.unmount("/mnt/pmem0")
    in_service.locate("data0")[1].users = ("process 9 (qemu)",)
    assert "data0 is in use by process 9 (qemu)" in refusal(in_service, "in-use")


def test_a_mount_that_the_boot_builds_on_is_not_moved(in_service):
    in_service.fstab += "/mnt/pmem0/db /var/lib/db none bind 0 0\n"
    assert "Line 4" in refusal(in_service, "needed-at-boot", namespaces={**DATA, "mount": "/srv/{name}"})
    assert not in_service.provision(namespaces={**DATA, "mount_options": "nodev"})


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("server:/export /srv nfs4 defaults", "bad-mount-point"),
        ("UUID=0b /srv ext4 _netdev", "bad-mount-point"),
        ("UUID=0b /srv/a/inner ext4 defaults", "nested-mounts"),
        ("UUID=0b /srv/a/inner ext4 nofail", None),
        ("UUID=0b /srv ext4 defaults", None),
    ],
)
def test_a_mount_point_must_not_tie_the_boot_to_the_memory_or_the_network(small, line, code):
    small.fstab += f"{line} 0 0\n"
    assert [r.code for r in small.provision(namespaces={**DATA, "mount": "/srv/a"})] == ([code] if code else [])


@pytest.mark.parametrize("nth", range(1, 7))
def test_a_label_less_rename_that_is_killed_keeps_the_mount_point(new_machine, nth):
    machine = new_machine({"labels": "unsupported"})
    machine.provision(namespaces={"name": "old"})
    killed_in(machine, "write", min(nth, 4), namespaces={"name": "new", "adopt": True})
    if nth > 4:
        machine.reboot()
    assert not machine.provision(namespaces={"name": "new", "adopt": True})
    assert [mount.path for mount in machine.mounts] == ["/mnt/old0"] and machine.fstab.count("x-daxready") == 1


@pytest.mark.parametrize(
    ("signature", "start", "kernel", "code"),
    [
        (Signature("xfs", reflink=True), 0, "6.1.0", None),
        (Signature("xfs", reflink=True), 0, "5.14.0", "reflink"),
        (Signature("xfs", reflink=True), 2 * MIB, "6.1.0", "reflink"),
        (Signature("xfs"), 2 * MIB, "6.1.0", None),
        (Signature("ext4", block_size=4096), MIB, "6.1.0", None),
        (Signature("ext4", block_size=1024), 0, "6.1.0", "no-dax"),
        (Signature("ext4", block_size=4096), 63 * 512, "6.1.0", "no-dax"),
        (Signature("ext4", block_size=4096, features=frozenset({"inline_data"})), 0, "6.1.0", "no-dax"),
    ],
)
def test_filesystems_that_linux_will_not_mount_with_dax(signature, start, kernel, code):
    found = obstacles_to_dax("data0", signature, Volume("/dev/pmem0", MIB, start), kernel)
    assert [refusal.code for refusal in found] == ([code] if code else [])


def test_a_busy_mount_gets_no_line_that_would_fail_at_boot(new_machine):
    machine = new_machine({}, kernel="5.14.0")
    machine.by_hand(0, name="data0", filesystem="xfs", mount="/old", reflink=True, mount_options=())
    machine.busy["/old"] = BUSY
    refusal(machine, "reflink", namespaces={**DATA, "dax": True})


def test_a_missing_region_does_not_keep_another_from_being_mounted(in_service):
    in_service.banks[0].visible = False
    in_service.reboot()
    in_service.mounts.clear()
    assert not in_service.provision()
    assert mounted(in_service) == {"/mnt/pmem1": "data1"}
