"""repair.yml on the simulated node: killed at every write, and with filesystems that have lost metadata."""

import itertools
import json

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.adapters.damage import file_search
from ansible_collections.daxready.pmem.plugins.module_utils.adapters.mounts import search_mounts
from ansible_collections.daxready.pmem.plugins.module_utils.model.damage import Hit
from ansible_collections.daxready.pmem.plugins.module_utils.model.paths import DAMAGE_NOTES
from ansible_collections.daxready.pmem.plugins.module_utils.operations.reading import read_node
from ansible_collections.daxready.pmem.plugins.module_utils.operations.repair import clearing
from ansible_collections.daxready.pmem.plugins.module_utils.operations.repair.command import run_step
from ansible_collections.daxready.pmem.plugins.module_utils.operations.repair.notes import NOTES
from ansible_collections.daxready.pmem.validation.pmem_validate.checks import layout
from ansible_collections.daxready.pmem.validation.pmem_validate.facts import Facts
from ansible_collections.daxready.pmem.validation.pmem_validate.targets import select
from support.machine import GIB, MIB, Killed, Machine

HOLD = "/etc/systemd/system/mnt-table.mount.d/daxready-unchecked.conf"
BAD = 5 * MIB


class Story:
    """One filesystem with planted data, and a media error."""

    def __init__(self, monkeypatch, labels="present", kind="file", is_beneath_mode=True):
        self.machine = machine = Machine({"labels": labels, "size": 4 * GIB}).install(monkeypatch)
        self.entry = {"name": "table", "mode": "fsdax", "regions": 0}
        assert not machine.provision(namespaces=[self.entry])
        self.label = machine.all_labels()[0]
        self.uuid = machine.namespace(self.label.dev).uuid
        machine.plant(self.label.dev)
        machine.spoil(self.label, BAD, in_metadata=kind == "metadata")
        self.planted = machine.planted()
        monkeypatch.setattr(file_search, "search", lambda mount, spans, *_: [Hit(span, kind) for span in spans])
        monkeypatch.setattr(search_mounts, "mount", self.mount_for_search)
        if is_beneath_mode:  # as for an error that only the block device lists
            monkeypatch.setattr(clearing, "listed_by_region", lambda region, namespace: [])
        machine.clear_faults()

    def mount_for_search(self, device, _filesystems):
        self.machine.directories.add(search_mounts.place_for(device))
        search_mounts.mounts.mount(device, search_mounts.place_for(device), "xfs", ["ro"])

    def repair(self, consent=True, check_mode=False):
        variables = {"pmem_allow_clear_errors": [self.uuid] * consent}
        result = run_step({"step": "examine", "variables": variables, "search_timeout": 5}, check_mode)
        if not result.get("has_consent"):
            return result
        return run_step(
            {"step": "clear", "variables": variables, "recorded": result["damage"]["namespaces"]}, check_mode
        )

    def is_killed_at(self, moment):
        self.machine.kill_at = moment
        try:
            self.repair()
        except Killed:
            return True
        finally:
            self.machine.clear_faults()
        return False

    def site(self, **entry):
        variables = {"pmem_namespaces": [{**self.entry, **entry}], "pmem_allow_destroy": ["all"]}
        return self.machine.release.run_playbook(self.machine, variables)

    def findings(self):
        facts = Facts(read_node(), privileged=True)
        scope = select(facts, ())
        found = (*layout.blocking_errors(facts, scope), *layout.judge(facts, scope))
        return [finding.result for finding in found if finding.result.status != "skip"]

    @property
    def mounts(self):
        return [mount.path for mount in self.machine.mounts]

    @property
    def is_whole(self):
        label, machine = self.label, self.machine
        return label.enabled and not label.force_raw and machine.planted() == self.planted


def killed_everywhere(**options):
    for moment in itertools.count(1):
        with pytest.MonkeyPatch.context() as monkeypatch:
            story = Story(monkeypatch, **options)
            if options.get("is_beneath_mode") is False:
                story.machine.unmount("/mnt/table")
                story.machine.clear_faults()
            if not story.is_killed_at(moment):
                assert moment > 15
                return
            yield story


@pytest.mark.parametrize("labels", ["present", "unsupported"])
def test_after_a_kill_other_playbooks_refuse_whatever_the_consent_and_repair_needs_none(labels):
    refused = 0
    for story in killed_everywhere(labels=labels):
        before, is_up = story.machine.fingerprint(), story.is_whole and story.mounts
        result = story.site()
        assert story.machine.fingerprint() == before
        if not is_up:
            refused += 1
            assert (result.outcome, "Run repair.yml again" in result.message) == ("refused", True)
            assert [(found.status, found.cause) for found in story.findings()] == [("fail", "repair-unfinished")]
        assert not story.repair(consent=False).get("failed")
        assert (story.is_whole, story.mounts, story.site().outcome) == (True, ["/mnt/table"], "ok")
        assert story.machine.bad_sectors(story.label) or NOTES.read().losses
    assert refused > 10


@pytest.mark.parametrize("labels", ["present", "unsupported"])
def test_a_reboot_ends_a_killed_repair(labels):
    for story in killed_everywhere(labels=labels):
        story.machine.reboot()
        assert (story.site().outcome, story.is_whole, story.mounts) == ("ok", True, ["/mnt/table"])
        assert not story.repair().get("failed")
        assert (story.is_whole, story.machine.bad_sectors(story.label)) == (True, [])


def test_a_mount_that_a_killed_search_has_left_is_removed_by_repair_alone():
    left = [story for story in killed_everywhere(is_beneath_mode=False) if story.mounts and _ends_search(story)]
    assert left


def _ends_search(story):
    assert "Run repair.yml again" in story.site().message
    assert not story.repair(consent=False).get("failed")
    assert (story.mounts, story.site().outcome, story.mounts) == ([], "ok", ["/mnt/table"])
    return True


@pytest.mark.parametrize("is_beneath_mode", [True, False])
def test_lost_metadata_is_mounted_by_nobody_wherever_the_run_is_killed(is_beneath_mode):
    cleared = 0
    for story in killed_everywhere(kind="metadata", is_beneath_mode=is_beneath_mode):
        if story.machine.bad_sectors(story.label):
            continue
        cleared += 1
        assert "ConditionPathExists=!/dev/disk/by-uuid/" in story.machine.files[HOLD]
        assert (story.site().outcome, story.mounts) == ("refused", [])
        story.repair()
        assert (story.site().outcome, story.mounts, story.is_whole) == ("refused", [], True)
    assert cleared > 3


@pytest.fixture
def damaged(monkeypatch):
    story = Story(monkeypatch, kind="metadata")
    assert f"xfs_repair {story.label.device}" in " ".join(story.repair()["notices"])
    assert story.mounts == []
    return story


def test_it_is_not_certified_until_its_check_passes_and_is_then_mounted(damaged):
    (finding,) = damaged.findings()
    assert (finding.status, finding.cause, finding.unseen.status) == ("fail", "damaged-filesystem", "error")
    assert not damaged.repair(consent=False)["changed"]
    damaged.machine.damaged_filesystems.clear()
    assert damaged.site().outcome == "refused"
    damaged.repair(consent=False)
    assert (damaged.mounts, HOLD in damaged.machine.files, read_node().unfinished) == (["/mnt/table"], False, ())


@pytest.mark.parametrize("change", [{"filesystem": "ext4"}, {"state": "absent"}])
def test_it_can_be_formatted_or_removed_with_consent(damaged, change):
    damaged.entry = {"name": "table", "regions": 0}
    assert damaged.site(**change).outcome == "ok"
    assert not {HOLD, DAMAGE_NOTES} & set(damaged.machine.files)
    assert damaged.mounts == ["/mnt/table"] * ("filesystem" in change)


def as_release_1_1_0_left_it(story, needs_check):
    label, mount = story.label, {"start": 0, "path": "/mnt/table", "filesystem": "xfs", "options": "rw,noatime"}
    work = {"boot_id": f"boot {story.machine.boots}", "dev": "namespace7.7", "label_uuid": label.uuid, "mode": "fsdax"}
    found = {"namespace": "namespace7.7", "id": story.uuid, "device": "/dev/pmem7", "hits": []}
    unfinished = {**work, "mounts": [{**mount, "needs_check": needs_check}]}
    story.machine.files[DAMAGE_NOTES] = json.dumps(
        {"format": 1, "found": [found], "losses": [], "unfinished": unfinished}
    )
    story.machine.unmount("/mnt/table")
    label.force_raw = True


@pytest.mark.parametrize("labels", ["present", "unsupported"])
def test_a_repair_that_release_1_1_0_began_is_finished(monkeypatch, labels):
    story = Story(monkeypatch, labels)
    as_release_1_1_0_left_it(story, needs_check=False)
    assert "Run repair.yml again" in story.site().message
    story.repair(consent=False)
    assert (story.is_whole, story.mounts, story.site().outcome) == (True, ["/mnt/table"], "ok")


def test_a_filesystem_that_release_1_1_0_found_damaged_stays_so_after_a_reboot(monkeypatch):
    story = Story(monkeypatch, kind="metadata")
    as_release_1_1_0_left_it(story, needs_check=True)
    story.machine.banks[0].bad.clear()
    story.machine.reboot()
    (finding,) = story.findings()
    assert (finding.cause, finding.remedy.startswith("Unmount /mnt/table.")) == ("damaged-filesystem", True)
    story.repair(consent=False)
    assert HOLD in story.machine.files


@pytest.mark.parametrize("is_beneath_mode", [True, False])
def test_just_the_bad_sector_is_zeroed_and_the_loss_is_noted(monkeypatch, is_beneath_mode):
    story = Story(monkeypatch, is_beneath_mode=is_beneath_mode)
    for offset in (BAD - 1, BAD + 512):
        story.machine.plant("table", offset)
    story.planted = story.machine.planted()
    before = story.machine.fingerprint()
    assert "clear 512 B of media errors in table" in " ".join(story.repair(check_mode=True)["done"])
    assert story.machine.fingerprint() == before
    story.repair()
    assert (story.is_whole, story.machine.bad_sectors(story.label), len(NOTES.read().losses)) == (True, [], 1)


def test_clearing_free_space_loses_nothing(monkeypatch):
    story = Story(monkeypatch, kind="free")
    story.repair()
    assert (story.machine.bad_sectors(story.label), NOTES.read().losses) == ([], ())


def after_the_unmount(story, meddle):
    story.machine.release.after_step = lambda step: meddle() if step.startswith("unmount") else None


def test_data_written_since_the_plan_is_not_zeroed(monkeypatch):
    story = Story(monkeypatch)
    after_the_unmount(story, lambda: (story.machine.banks[0].bad.clear(), story.machine.plant("table", BAD)))
    story.repair()
    assert (len(story.machine.planted()), story.mounts) == (2, ["/mnt/table"])


def test_a_user_who_came_since_the_plan_stops_it(monkeypatch):
    story = Story(monkeypatch)
    after_the_unmount(story, lambda: setattr(story.label, "users", ("dd",)))
    assert "in use by dd" in story.repair()["msg"]
    assert story.machine.bad_sectors(story.label) == [BAD]


def test_the_mount_comes_back_if_the_platform_cannot_clear(monkeypatch):
    story = Story(monkeypatch)
    story.machine.broken_tool = "erase"
    assert "could not be cleared" in story.repair()["msg"]
    assert (story.is_whole, story.mounts) == (True, ["/mnt/table"])


def test_errors_that_stay_listed_are_a_failure(monkeypatch):
    story = Story(monkeypatch)
    monkeypatch.setattr(clearing.blocks, "zero_ranges", lambda device, ranges: None)
    assert "still lists them" in story.repair()["msg"]


def test_a_mount_that_fails_does_not_lock_site_out(monkeypatch):
    story = Story(monkeypatch)
    story.machine.broken_tool = "mount"
    assert "run site.yml" in story.repair()["msg"]
    story.machine.clear_faults()
    assert (story.site().outcome, story.mounts) == ("ok", ["/mnt/table"])


def test_notes_that_cannot_be_read_stop_a_mount_and_say_what_to_do(monkeypatch):
    story = Story(monkeypatch)
    story.machine.unmount("/mnt/table")
    story.machine.files[DAMAGE_NOTES] = "{"
    assert "remove the unreadable file" in story.site().message


def test_a_new_namespace_that_waits_for_a_repair_is_repaired_and_then_finished(monkeypatch):
    machine, entries = Machine({"size": 16 * GIB}).install(monkeypatch), [{"name": "tier", "mode": "system-ram"}]
    machine.banks[0].bad.add(8 * GIB + BAD)
    assert [refusal.code for refusal in machine.provision(namespaces=entries)] == ["media-errors"]
    variables = {"pmem_namespaces": entries, "pmem_allow_clear_errors": ["tier0"]}
    assert machine.release.run_repair(machine, variables, lambda *_step: None).outcome == "ok"
    assert not machine.provision(namespaces=entries)
    assert machine.namespace("tier0").system_ram
