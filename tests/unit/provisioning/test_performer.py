"""What goes with the steps: telling udev and systemd, sealing mount points, and the notes in the record."""

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.adapters.block import udev
from ansible_collections.daxready.pmem.plugins.module_utils.adapters.mounts import fstab, mounts
from ansible_collections.daxready.pmem.plugins.module_utils.adapters.nvdimm import ndctl
from ansible_collections.daxready.pmem.plugins.module_utils.apply import evidence
from ansible_collections.daxready.pmem.plugins.module_utils.apply.performer import Performer
from ansible_collections.daxready.pmem.plugins.module_utils.base.errors import NodeError
from ansible_collections.daxready.pmem.plugins.module_utils.planner.effects import Effects
from ansible_collections.daxready.pmem.plugins.module_utils.planner.plan import Step
from support.formats import GIB
from support.stories import after, calls_of, failed_in, killed_in

DEVDAX = {"name": "heap", "mode": "devdax"}


def test_udev_and_systemd_are_told_once_and_before_the_first_mount(machine, monkeypatch):
    replayed = calls_of(monkeypatch, udev, "replay")
    machine.provision()
    assert replayed == [(sorted(label.device for label in machine.all_labels()),)]
    tools = [tool for tool in machine.tools_run if tool in ("udevadm", "systemctl", "mount")]
    assert tools == ["udevadm"] * 2 + ["systemctl"] + ["mount"] * 4


def test_udev_looks_again_at_an_applications_device_and_not_at_one_that_is_gone(small, monkeypatch):
    replayed = calls_of(monkeypatch, udev, "replay")
    small.provision(namespaces=DEVDAX)
    device = small.links["heap0"]
    small.provision(namespaces=DEVDAX, teardown=True, allow_destroy="all")
    assert replayed == [([device],), ([],)]
    assert "systemctl" not in small.tools_run


def test_systemd_is_told_of_a_line_that_goes(in_service):
    in_service.clear_faults()
    in_service.provision(teardown=True, allow_destroy="all")
    assert in_service.tools_run.count("systemctl") == 1 and "udevadm" not in in_service.tools_run


def test_systemd_is_told_of_a_line_that_a_killed_run_wrote(small):
    killed_in(small, "systemctl", 1)
    small.provision()
    assert small.tools_run.index("systemctl") < small.tools_run.index("mount")


def test_a_mount_point_is_sealed_before_its_line_is_written(small, monkeypatch):
    write, sealed = fstab.write_changes, []
    monkeypatch.setattr(fstab, "write_changes", lambda changes: (sealed.extend(small.sealed), write(changes)))
    small.provision()
    assert sealed == ["/mnt/pmem0"] and not small.warnings


def test_a_mount_point_that_was_deleted_is_made_and_sealed_again(small):
    small.provision()
    small.mounts.clear()
    small.remove_directory("/mnt/pmem0")
    small.provision()
    assert small.mounts and small.sealed == {"/mnt/pmem0"}


def test_a_mount_point_that_cannot_be_sealed_is_warned_of_once(small):
    small.broken_tool = "chattr"
    assert not small.provision()
    (warning,) = small.warnings
    assert "/mnt/pmem0" in warning


def test_a_line_that_systemd_has_mounted_by_itself_is_not_mounted_twice(small, monkeypatch):
    def mount_new_lines():
        (line,) = [line for line in fstab.read(()) if line.owned_for]
        mounts.mount(small.all_labels()[0].device, line.path, line.filesystem, line.options)

    monkeypatch.setattr(fstab, "tell_systemd", mount_new_lines)
    small.provision()
    assert len(small.mounts) == 1


def test_a_back_ends_action_is_carried_out_by_the_back_end(small):
    class WriteGoal:
        def effects(self):
            return Effects()

    node, action, handled, reported = small.read(small.layout()), WriteGoal(), [], []
    handlers = {WriteGoal: lambda *arguments: handled.append(arguments)}
    Performer(node, reported.append, print, handlers).perform_all([Step("regions", action)])
    assert (handled, reported) == ([(action, node)], [action])


def test_notes_of_unfinished_work_stay_until_that_work_is_done(small):
    small.record = small.record._replace(formatting=("earlier",), created=("earlier",))
    killed_in(small, "mount", 1)
    assert (small.record.formatting, small.record.created) == (("earlier",), ("earlier", small.namespace("data0").uuid))


@pytest.mark.parametrize("labels", ["present", "unsupported"])
def test_a_new_namespace_is_noted_and_watched_until_it_is_formatted(new_machine, labels):
    machine = new_machine({"labels": labels})
    failed_in(machine, "mkfs")
    namespace = machine.namespace(machine.all_labels()[0].dev)
    assert machine.record.created[-1] == namespace.uuid and evidence.history_of(namespace) == "untouched"
    killed_in(machine, "mount", 1)
    assert not machine.all_labels()[0].is_counting


@pytest.mark.parametrize("labels", ["present", "unsupported"])
@pytest.mark.parametrize("mode", ["fsdax", "devdax"])
def test_only_a_block_device_is_ever_taken_for_untouched(new_machine, labels, mode):
    machine, seen = new_machine({"labels": labels}), []

    def look():
        namespace = machine.namespace(machine.all_labels()[0].dev)
        seen.append((namespace.mode, evidence.history_of(namespace)))

    after(machine, mode, look)
    machine.provision(namespaces={"name": "a", "mode": mode, "filesystem": "none"})
    assert seen[0] in (("fsdax", "untouched"), ("raw", "untouched"), ("devdax", None))
    assert not machine.all_labels()[0].is_counting


@pytest.mark.parametrize(("labels", "is_enabled"), [("present", False), ("unsupported", True)])
def test_a_namespace_that_a_killed_erase_left_forced_raw_comes_up_in_its_mode(new_machine, labels, is_enabled):
    machine = new_machine({"labels": labels})
    if labels == "present":
        machine.by_hand(0, GIB, name="data0", plant=False)
    vars(machine.all_labels()[0]).update(force_raw=True, enabled=is_enabled)
    assert not machine.provision()
    assert machine.mounts[0].dax


def test_a_conversion_that_gives_no_uuid_is_an_error(new_machine, monkeypatch):
    machine = new_machine({"labels": "unsupported"})
    monkeypatch.setattr(ndctl, "convert_namespace", lambda old, *shape: old)
    with pytest.raises(NodeError, match="no UUID"):
        machine.provision()


def test_an_entry_that_names_a_filesystem_still_finds_its_namespace_after_a_killed_removal(small):
    uuid = small.by_hand(0, filesystem="ext4").volumes[0].signature.uuid
    wanted = {"namespaces": {"name": "old", "uuid": uuid, "state": "absent"}, "allow_destroy": "old"}
    killed_in(small, "erase", 2, **wanted)
    assert not small.provision(**wanted)
    assert not small.all_labels()


def test_a_program_that_udev_runs_on_a_new_filesystem_has_ended_before_the_mount(small, monkeypatch):
    after(small, "make XFS", lambda: vars(small.locate("data0")[1]).update(users=("process 9 (multipath)",)))
    monkeypatch.setattr(udev, "settle", lambda: vars(small.locate("data0")[1]).update(users=()))
    assert not small.provision()
    assert small.mounts
