"""The steps of an acceptance test with the real probe, on a directory for a mount and a file for a devdax."""

import json
import os
import time

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.adapters.boot import jobs
from ansible_collections.daxready.pmem.plugins.module_utils.adapters.host import inodes
from ansible_collections.daxready.pmem.plugins.module_utils.base import lock
from ansible_collections.daxready.pmem.plugins.module_utils.model.node import BadRange, FstabLine, Ownership
from ansible_collections.daxready.pmem.plugins.module_utils.model.ram import with_mark
from ansible_collections.daxready.pmem.plugins.module_utils.model.record import Record
from ansible_collections.daxready.pmem.plugins.module_utils.model.refusal import Refusal, Refused
from ansible_collections.daxready.pmem.plugins.module_utils.model.unfinished import Unfinished
from ansible_collections.daxready.pmem.plugins.module_utils.operations import scratch
from ansible_collections.daxready.pmem.plugins.module_utils.operations.acceptance import (
    notes,
    snapshot,
    timer,
    unfinished,
)
from ansible_collections.daxready.pmem.plugins.module_utils.planner.effects import Effects, Loss
from ansible_collections.daxready.pmem.plugins.module_utils.planner.unfinished import endings, obstacles
from ansible_collections.daxready.pmem.validation.pmem_validate.acceptance import steps
from ansible_collections.daxready.pmem.validation.pmem_validate.acceptance.media import ProbedMedia
from ansible_collections.daxready.pmem.validation.pmem_validate.options import Options
from ansible_collections.daxready.pmem.validation.pmem_validate.result import CouldNotRun
from pictured_gate import show_to_gate
from pictured_node import HEALTH, HOST, MODULE, MOUNT, NAMESPACE, REGION, VOLUME, facts

ORIGINAL = os.urandom(2 << 20)
INFO_UUID = "aaaaaaaa-2222-4333-8444-555555555555"
HEAP = NAMESPACE._replace(dev="namespace0.1", mode="devdax", name="heap0", label_uuid="heap", volumes=())


class Bench:
    """A node whose parts a test replaces between the steps."""

    def __init__(self, directory, capsys):
        self.top, self.device, self.units = directory / "mount", directory / "dax", directory / "units"
        self.notes, self._capsys = directory / "notes.json", capsys
        self.top.mkdir()
        self.device.write_bytes(ORIGINAL)
        number = self.top.stat().st_dev
        self.mount = MOUNT._replace(path=str(self.top), device_number=f"{os.major(number)}:{os.minor(number)}")
        self.heap = HEAP._replace(device=str(self.device), ownership=Ownership(0, 0, 0o600))
        self.data = NAMESPACE._replace(ownership=Ownership(0, 6, 0o660))
        self.module, self.region, self.links = MODULE, REGION, {"heap0": str(self.device)}
        self.boot_id, self.users, self.is_booting, self.unknown = "first", (), False, ()
        self.fstab, self.declared, self.other_work = (), None, ()

    def facts(self):
        mounts = (self.mount,) if self.mount else ()
        data = self.data and self.data._replace(volumes=(VOLUME._replace(mounts=mounts),))
        found = facts(self.module, host=HOST._replace(boot_id=self.boot_id))
        region = self.region._replace(namespaces=tuple(filter(None, (data, self.heap))))
        node = found.node._replace(regions=(region,), mounts=mounts, links=self.links, unknown=self.unknown)
        node = node._replace(fstab=self.fstab, record=Record(self.declared))
        return found._replace(node=node._replace(unfinished=(*self.other_work, *unfinished.read(node))))

    def step(self, name, scratch=("heap0",)):
        steps.take_step(name, Options(acceptance=name, scratch=scratch))
        return json.loads(self._capsys.readouterr().out)

    def store_and_reboot(self, **options):
        assert self.step("store", **options) == {"state": "stored", "changed": True, "messages": [], "refusals": []}
        self.boot_id += " and another"

    def verify(self):
        _facts, found = steps.settle(self.facts(), Options(acceptance="verify", scratch=("heap0",)))
        names = {str(self.top): "mount", MODULE.id: "module"}
        return {names.get(each.target, each.target): (each.result.status, each.result.cause) for each in found}

    def problems(self):
        return {target: result for target, result in self.verify().items() if result[0] != "pass"}

    def other_playbook(self, **options):
        assert steps.settle(self.facts(), Options(keep=True, **options))[1] == []

    def lose(self, verb, namespace=None):
        """Does to the notes what a permitted loss does."""
        node = self.facts().node
        for ending in endings(node, "provision", Effects(destroys=(Loss(verb, self.region, namespace),))):
            unfinished.give_up(ending.work, node)

    def make_filesystem_again(self):
        """Another top directory, on a filesystem with the same UUID."""
        for file in self.top.iterdir():
            file.unlink()
        self.top.rmdir()
        time.sleep(0.02)
        self.top.mkdir()
        assert inodes.birth_of(self.mount), "the tests need a temporary directory whose filesystem keeps birth times"

    @property
    def file(self):
        (only,) = self.top.iterdir()
        return only

    @property
    def is_clean(self):
        units = [path for path in self.units.rglob("*") if not path.is_dir()]
        return not (self.notes.exists() or units or any(self.top.iterdir())) and self.device.read_bytes() == ORIGINAL


@pytest.fixture
def node(program, tmp_path, monkeypatch, capsys):
    bench = Bench(tmp_path, capsys)
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    monkeypatch.setattr(lock, "LOCK", str(tmp_path / "lock"))
    monkeypatch.setattr(notes.NOTES, "path", str(bench.notes))
    monkeypatch.setattr(jobs, "UNIT_DIRECTORY", str(bench.units))
    monkeypatch.setattr(timer, "has_systemd", lambda: True)
    for module, name in ((timer, "run"), (jobs, "run"), (jobs, "attempt")):
        monkeypatch.setattr(module, name, lambda command: None)
    monkeypatch.setattr(steps, "gather", lambda options: bench.facts())
    monkeypatch.setattr(steps, "_is_booting", lambda: bench.is_booting)
    show_to_gate(monkeypatch, lambda namespace: namespace._replace(users=bench.users))
    return bench


def overwrite(path, offset, content):
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(content)


def test_a_node_that_keeps_everything_passes_and_is_left_as_it_was(node):
    node.store_and_reboot()
    assert node.device.read_bytes()[: 64 << 10] != ORIGINAL[: 64 << 10]
    assert node.device.read_bytes()[64 << 10 :] == ORIGINAL[64 << 10 :]
    assert node.notes.stat().st_mode & 0o777 == 0o600
    assert (node.units / "daxready-acceptance.timer").exists()
    assert node.step("store")["state"] == "rebooted"
    assert node.verify() == dict.fromkeys(("node", "mount", "data0", "heap0", "module"), ("pass", None))
    assert node.is_clean


def test_a_result_is_given_once(node):
    node.store_and_reboot()
    node.verify()
    assert node.verify() == {"node": ("error", "no-pattern")}


def test_without_a_reboot_it_fails(node):
    node.step("store")
    assert node.verify() == {"node": ("fail", "not-rebooted")}
    assert node.is_clean


def test_the_pattern_of_an_earlier_test_does_not_pass(node):
    node.step("store")
    stale_file, stale_device = node.file.read_bytes(), node.device.read_bytes()
    node.store_and_reboot()
    overwrite(node.file, 0, stale_file)
    overwrite(node.device, 0, stale_device)
    assert node.problems() == dict.fromkeys(("mount", "heap0"), ("fail", "pattern-lost"))


@pytest.mark.parametrize(
    ("spoil", "target", "result"),
    [
        (lambda n: overwrite(n.file, (2 << 20) - 8, bytes(8)), "mount", ("fail", "pattern-lost")),
        (lambda n: os.truncate(n.file, 4096), "mount", ("fail", "pattern-lost")),
        (lambda n: n.file.unlink(), "mount", ("fail", "pattern-lost")),
        (lambda n: n.top.chmod(0o701), "mount", ("fail", "owner-changed")),
        (lambda n: overwrite(n.device, 0, ORIGINAL), "heap0", ("fail", "pattern-lost")),
    ],
)
def test_what_the_media_lost_fails(node, spoil, target, result):
    node.store_and_reboot()
    spoil(node)
    assert node.problems() == {target: result}
    assert node.is_clean


@pytest.mark.parametrize(
    ("part", "change", "target", "result"),
    [
        ("mount", {"options": ("rw",)}, "mount", ("fail", "mount-changed")),
        ("mount", {"options": ("ro", "dax=always")}, "mount", ("fail", "mount-changed")),
        ("mount", {"device_number": "4095:1"}, "mount", ("error", "mount-hidden")),
        ("heap", {"ownership": Ownership(5, 0, 0o600)}, "heap0", ("fail", "owner-changed")),
        ("heap", {"ownership": None}, "heap0", ("error", "io-error")),
        ("heap", {"system_ram": True}, "heap0", ("fail", "device-missing")),
        ("heap", {"label_uuid": "another"}, "heap0", ("fail", "device-missing")),
        ("heap", {"bad_ranges": (BadRange(0, 512),)}, "heap0", ("error", "bad-blocks")),
        ("module", {"health": HEALTH._replace(dirty_shutdowns=4)}, "module", ("fail", "dirty-shutdown")),
        ("module", {"health": None}, "module", ("error", "health-unknown")),
        ("module", {"id": "another"}, "module", ("fail", "module-missing")),
    ],
)
def test_what_came_back_otherwise_does_not_pass(node, part, change, target, result):
    node.store_and_reboot()
    setattr(node, part, getattr(node, part)._replace(**change))
    assert node.problems() == {target: result}


def test_a_link_that_leads_to_another_device_fails(node):
    node.store_and_reboot()
    node.links = {"heap0": NAMESPACE.device}
    assert node.problems() == {"heap0": ("fail", "link-changed")}


def test_a_mount_that_is_meant_to_be_read_only_gets_no_pattern_and_only_has_to_come_back(node):
    node.mount = node.mount._replace(options=("ro", "dax=always"))
    node.fstab = (FstabLine(1, VOLUME.device, str(node.top), "xfs", ("ro", "dax"), VOLUME.device),)
    node.store_and_reboot()
    assert not any(node.top.iterdir())
    assert node.problems() == {}


def test_what_got_no_pattern_has_proved_nothing(node):
    mount, node.mount = node.mount, None
    node.store_and_reboot(scratch=())
    assert node.device.read_bytes() == ORIGINAL
    node.mount = mount
    assert node.problems() == dict.fromkeys(("mount", "heap0"), ("error", "no-pattern"))


@pytest.mark.parametrize(
    ("part", "change", "said"),
    [
        ("users", ("pid 7 (redis)",), "in use by pid 7"),
        ("unknown", ("ndctl crashed",), "can't be read"),
        ("heap", {"system_ram": True}, "system RAM"),
        ("heap", {"bad_ranges": (BadRange(0, 512),)}, "bad blocks"),
        ("heap", {"name": "other"}, None),
        ("data", {"bad_ranges": (BadRange(0, 512),)}, "bad blocks"),
        ("region", {"bus": "nfit_test.0"}, "crashes the kernel"),
        ("mount", {"device_number": "4095:1"}, "another mount hides"),
    ],
)
def test_one_obstacle_keeps_every_pattern_from_being_stored(node, part, change, said):
    node.links = {}
    setattr(node, part, getattr(node, part)._replace(**change) if isinstance(change, dict) else change)
    answer = node.step("store")
    assert (answer["state"], answer["changed"]) == ("refused", False)
    assert (said or "no such namespace") in str(answer["refusals"])
    assert node.is_clean


def test_a_node_with_nothing_to_test_is_refused(node):
    node.mount = node.heap = None
    assert "nothing to test" in str(node.step("store", scratch=())["refusals"])


@pytest.mark.parametrize("error", [CouldNotRun("io-error", "it broke", "Mend it."), KeyboardInterrupt()])
def test_a_store_that_fails_or_is_killed_half_way_is_undone_and_never_judged(node, monkeypatch, error):
    def store_half(media, namespace, content):
        patch.setattr(ProbedMedia, "write_device", write_whole)
        overwrite(node.device, 0, content[: 32 << 10])
        if isinstance(error, CouldNotRun):
            raise error

    write_whole = ProbedMedia.write_device
    with monkeypatch.context() as patch:
        patch.setattr(ProbedMedia, "write_device", store_half)
        if isinstance(error, CouldNotRun):
            assert node.step("store")["state"] == "refused"
            assert node.is_clean
        else:
            patch.setattr(snapshot, "take", lambda *_: (_ for _ in ()).throw(error))
            with pytest.raises(KeyboardInterrupt):
                node.step("store")
            assert not node.is_clean
    node.boot_id = "second"
    assert node.verify() == {"node": ("error", "no-pattern")}
    assert node.is_clean


def test_newer_data_in_the_devdax_is_never_overwritten(node):
    node.step("store")
    overwrite(node.device, 5000, b"a new pool")
    newer = node.device.read_bytes()
    node.step("discard")
    assert node.device.read_bytes() == newer
    assert not node.notes.exists()


def test_a_devdax_in_use_gets_its_bytes_back_only_when_it_is_free(node):
    node.store_and_reboot()
    node.users, stored = ("pid 7 (redis)",), node.device.read_bytes()
    assert node.problems() == {"heap0": ("warn", "scratch-left")}
    assert node.device.read_bytes() == stored
    node.users = ()
    node.step("tidy")
    assert node.is_clean


@pytest.mark.parametrize("change", [{"system_ram": True}, {"mode": "fsdax"}, {"label_uuid": "another"}])
def test_a_devdax_that_has_another_use_now_is_not_written(node, change):
    node.step("store")
    node.heap, stored = node.heap._replace(**change), node.device.read_bytes()
    node.step("discard")
    assert node.device.read_bytes() == stored
    assert not node.notes.exists()


@pytest.mark.parametrize("kind", ["link", "link to ours", "file", "pipe", "directory"])
def test_what_a_user_put_under_the_files_name_is_left_alone_and_does_not_pass(node, tmp_path, kind):
    node.store_and_reboot()
    name, elsewhere = node.file, tmp_path / "elsewhere"
    content = name.read_bytes()
    name.rename(elsewhere if kind == "link to ours" else tmp_path / "moved")
    if kind == "link":
        elsewhere.write_bytes(content)
    makers = {"file": lambda: name.write_bytes(content), "pipe": lambda: os.mkfifo(name), "directory": name.mkdir}
    makers.get(kind, lambda: name.symlink_to(elsewhere))()
    assert node.problems() == {"mount": ("fail", "pattern-lost")}
    assert name.exists()


def test_a_mount_that_is_mended_by_hand_did_not_come_back_and_loses_its_file(node):
    node.store_and_reboot()
    mount, node.mount = node.mount, None
    assert "not removed yet" in node.step("tidy")["messages"][0]
    node.mount = mount
    assert node.problems() == {"mount": ("fail", "mount-not-back")}
    assert node.is_clean


def test_scratch_is_remembered_while_its_region_is_out_of_sight(node):
    node.store_and_reboot()
    parts = node.data, node.heap, node.mount
    node.region, node.data, node.heap, node.mount = REGION._replace(enabled=False), None, None, None
    assert set(node.problems()) == {"mount", "data0", "heap0"}
    node.region, (node.data, node.heap, node.mount) = REGION, parts
    node.other_playbook()
    assert node.is_clean


def test_a_boot_that_is_still_mounting_is_judged_later(node):
    node.store_and_reboot()
    mount, node.mount, node.is_booting = node.mount, None, True
    assert node.verify() == {"node": ("error", "timed-out")}
    node.mount = mount
    assert node.problems() == {}
    assert node.is_clean


def test_another_playbook_clears_away_a_run_that_never_rebooted_but_waits_for_a_deferred_one(node):
    node.step("store")
    node.other_playbook(passive=True)
    assert not node.is_clean
    node.other_playbook()
    assert node.is_clean

    node.step("store-deferred")
    node.other_playbook()
    node.boot_id = "second"
    node.other_playbook()
    assert not any(node.top.iterdir()) and node.device.read_bytes() == ORIGINAL
    assert node.problems() == {}
    assert node.is_clean


@pytest.mark.parametrize("boot_id", ["first", "second"])
def test_the_timer_gives_a_test_up_after_a_week(node, monkeypatch, boot_id):
    node.step("store-deferred")
    assert node.step("tidy") == {"state": "stored", "changed": False, "messages": [], "refusals": []}
    node.boot_id = boot_id
    monkeypatch.setattr(notes, "_KEPT_SECONDS", 0)
    assert node.step("status")["state"] == "idle"
    node.step("tidy")
    assert node.is_clean


@pytest.mark.parametrize("text", ["{", "[]", '{"format": 2}', '{"format": 1, "trial": [1], "scratch": []}'])
def test_notes_that_cannot_be_read_are_an_error(node, text):
    node.notes.write_text(text)
    assert node.verify() == {"node": ("error", "io-error")}
    assert [each.code for each in obstacles(node.facts().node, "benchmark", Effects(adds_files_to=(NAMESPACE,)))] == [
        "acceptance-unfinished"
    ]
    node.lose("sanitize")
    assert node.is_clean


def test_the_notes_of_release_1_1_0_open_and_are_finished(node):
    seed = "ab" * 16
    node.notes.write_text(
        '{"format": 1, "trial": ["first", NOW, true, {"SEED": "TOP"}, [[["TOP", "UUID", "xfs, with DAX, writable", '
        '"OWNER"]], [["data0", "UUID", "fsdax", [], "0:6, permissions 0660"]], {"8089-a2-0001": 3}, []], '
        '[["TOP", ["pass", null, "mounted again", null, {}, null]]]], '
        '"scratch": [["TOP", "UUID", "address 0x0", "SEED", "131:00", null]]}'.replace("NOW", str(time.time()))
        .replace("SEED", seed)
        .replace("UUID", NAMESPACE.uuid)
        .replace("OWNER", f"{node.top.stat().st_uid}:{node.top.stat().st_gid}, permissions 0700")
        .replace("TOP", str(node.top))
    )
    node.top.chmod(0o700)
    node.boot_id, node.heap, as_written = "second", None, node.notes.read_text()
    assert node.verify() == {"node": ("pass", None), "mount": ("pass", None)}
    assert node.is_clean

    node.notes.write_text(as_written)
    node.make_filesystem_again()
    assert node.step("status")["state"] == "idle"


CHANGES = {
    "the filesystem, by hand": Bench.make_filesystem_again,
    "the filesystem, by daxready": lambda n: n.lose("destroy", n.data),
    "the devdax, by daxready": lambda n: n.lose("destroy", n.heap),
    "the devdax's info block": lambda n: setattr(n, "heap", n.heap._replace(info_uuid=NAMESPACE.uuid)),
    "the layout and an owner": lambda n: (setattr(n, "declared", {"pmem_namespaces": []}), n.top.chmod(0o701)),
}
LATER_CHANGES = {
    "the namespace, by hand": lambda n: setattr(n, "heap", n.heap._replace(label_uuid="another")),
    "the mount's options": lambda n: setattr(n, "mount", n.mount._replace(options=("rw", "dax=inode"))),
}


@pytest.mark.parametrize(
    ("change", "was_looked_at"),
    [*((name, False) for name in CHANGES), *((name, True) for name in {**CHANGES, **LATER_CHANGES})],
)
@pytest.mark.parametrize("next_step", ["store", "status", "verify"])
def test_a_result_never_outlives_what_it_was_about(node, change, was_looked_at, next_step):
    node.heap = node.heap._replace(info_uuid=INFO_UUID)
    node.store_and_reboot()
    if was_looked_at:
        node.step("tidy")
    {**CHANGES, **LATER_CHANGES}[change](node)
    if next_step == "verify":
        assert set(node.problems().values()) == {("error", "no-pattern")}
    elif next_step == "status":
        assert node.step("status")["state"] == "idle"
    else:
        node.store_and_reboot()
        assert node.problems() == {}


def test_ram_that_the_boot_has_marked_was_not_made_again(node):
    node.heap = node.heap._replace(info_uuid=INFO_UUID, system_ram=True)
    node.store_and_reboot(scratch=())
    node.heap = node.heap._replace(info_uuid=with_mark(INFO_UUID, "ram"))
    assert node.step("store", scratch=())["state"] == "rebooted"


def test_a_mount_that_the_node_has_gained_is_tested_with_another_reboot(node):
    mount, node.mount = node.mount, None
    node.store_and_reboot()
    node.step("tidy")
    node.mount = mount
    node.store_and_reboot()
    assert node.problems() == {}


def test_a_loss_is_reported_before_anything_is_tested_again(node):
    node.store_and_reboot()
    overwrite(node.device, 0, ORIGINAL)
    node.make_filesystem_again()
    node.declared = {"pmem_namespaces": []}
    assert node.step("store")["state"] == "rebooted"
    assert node.problems()["heap0"] == ("fail", "pattern-lost")


def test_a_node_that_cannot_be_read_keeps_its_result(node):
    node.store_and_reboot()
    node.step("tidy")
    node.unknown, mount, node.mount = ("ndctl crashed",), node.mount, None
    assert node.step("store")["state"] == "rebooted"
    node.unknown, node.mount = (), mount
    assert node.problems() == {}


def test_nobody_may_spoil_a_test_until_its_patterns_are_read(node):
    def forbidden():
        wanted = {
            "reboot": Effects(reboots=True),
            "mount": Effects(mounts=(node.data, VOLUME.device)),
            "files": Effects(adds_files_to=(node.data,)),
            "scratch": Effects(destroys=(Loss("scratch", REGION, node.heap),)),
            "repair": Effects(destroys=(Loss("clear-errors", REGION, node.data),)),
            "destroy": Effects(destroys=(Loss("destroy", REGION, node.heap),)),
        }
        return {name for name, effects in wanted.items() if obstacles(node.facts().node, "provision", effects)}

    node.step("store-deferred")
    assert forbidden() == {"reboot", "scratch", "repair"}
    with pytest.raises(Refused, match=r"acceptance\.yml"):
        scratch.admit(node.facts().node, "benchmark", [node.heap], ["heap0"])
    node.boot_id = "second"
    assert forbidden() == {"mount", "scratch", "repair"}
    settled, _findings = steps.settle(node.facts(), Options(keep=True))
    scratch.admit(settled.node, "validate", [node.heap], ["heap0"])
    assert forbidden() == set()
    assert node.problems() == {}


@pytest.mark.parametrize("forbids", ["reboot", "scratch"])
def test_unfinished_work_of_another_operation_keeps_a_test_from_beginning(node, forbids):
    refusal = Refusal("provisioning-unfinished", "Half made.", "Run site.yml.")
    node.other_work = (Unfinished("provision", refusal, frozenset({forbids}), NAMESPACE.dev),)
    assert list(refusal) in node.step("store-deferred")["refusals"]
    assert node.is_clean


def test_the_saved_bytes_go_before_their_namespace_does_and_the_timer_with_the_last(node):
    node.step("store-deferred")
    assert ORIGINAL[:32].hex() in node.notes.read_text()
    node.lose("destroy", node.heap)
    assert ORIGINAL[:32].hex() not in node.notes.read_text() and any(node.units.iterdir())
    node.lose("destroy", node.data)
    assert not node.notes.exists() and not any(node.units.iterdir())


def test_nothing_of_a_test_stays_when_the_node_is_erased_even_of_a_namespace_out_of_sight(node):
    node.step("store-deferred")
    node.heap = None
    node.lose("sanitize")
    assert not node.notes.exists() and not any(node.units.iterdir())


def test_a_user_who_may_not_read_the_notes_still_reads_the_node(node, monkeypatch):
    def deny(*_arguments):
        raise PermissionError(13, "Permission denied")

    node.step("store")
    picture = node.facts().node
    with monkeypatch.context() as patch:
        patch.setattr("builtins.open", deny)
        seen = list(unfinished.read(picture))
    assert picture.unfinished and seen == []
