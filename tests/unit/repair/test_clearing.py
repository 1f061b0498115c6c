"""Which errors may be cleared, and that a failed or killed clearing is put back."""

import errno

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.base.errors import NodeError
from ansible_collections.daxready.pmem.plugins.module_utils.layout.variables import parse
from ansible_collections.daxready.pmem.plugins.module_utils.model.damage import Damage, Hit, Span
from ansible_collections.daxready.pmem.plugins.module_utils.model.node import BadRange
from ansible_collections.daxready.pmem.plugins.module_utils.operations.repair import clearing, notes
from ansible_collections.daxready.pmem.plugins.module_utils.operations.repair.planning import plan_repair
from pictured_node import MOUNT, NAMESPACE, REGION, UUID, VOLUME, facts

MIB = 1 << 20
DATA = NAMESPACE._replace(start=0, data_offset=2 * MIB)
DAMAGED = REGION._replace(bad_ranges=(BadRange(3 * MIB, 512),))
IN_FILE = Hit(Span(MIB, MIB + 512), "file", "", "/mnt/data0/f", 0)


def record(*hits):
    return [Damage(UUID, "data0", "/dev/pmem0", hits)]


def plan(namespace=DATA, region=DAMAGED, recorded=None, **variables):
    layout = parse(variables or {"pmem_allow_clear_errors": ["data0"]})
    return plan_repair(facts(namespace=namespace, region=region).node, layout, recorded or record(IN_FILE))


@pytest.mark.parametrize("word", ["data0", UUID, "/mnt/data0"])
def test_consent_names_the_namespace(word):
    planned = plan(pmem_allow_clear_errors=[word])
    assert ([step.damage.hits for step in planned.steps], planned.refusals) == ([(IN_FILE,)], [])


def test_consent_for_other_verbs_clears_nothing():
    assert plan(pmem_allow_destroy=["all", "data0"], pmem_allow_sanitize=["n1", "data0"]).steps == []


def test_a_name_that_two_namespaces_have_covers_neither():
    twins = (DATA, DATA._replace(dev="namespace0.1", label_uuid="other"))
    node = facts().node._replace(regions=(DAMAGED._replace(namespaces=twins),))
    planned = plan_repair(node, parse({"pmem_allow_clear_errors": "data0"}), record(IN_FILE))
    assert (planned.steps, [refusal.code for refusal in planned.refusals]) == ([], ["ambiguous-name"])


def with_volume(**changes):
    return DATA._replace(volumes=(VOLUME._replace(**changes),))


@pytest.mark.parametrize(
    ("given", "code"),
    [
        ({"pmem_allow_clear_errors": "data1"}, "no-match"),
        ({"region": REGION._replace(bad_ranges=(BadRange(3 * MIB, 1024),))}, "damage-unrecorded"),
        ({"recorded": [record(IN_FILE)[0]._replace(identity="another")]}, "damage-unrecorded"),
        ({"namespace": with_volume(mount_users=("postgres",))}, "in-use"),
        ({"namespace": with_volume(mounts=(MOUNT._replace(root="/sub"),))}, "in-use"),
        ({"namespace": DATA._replace(users=("dm-0",))}, "in-use"),
        ({"namespace": DATA._replace(system_ram=True)}, "in-use"),
        ({"namespace": DATA._replace(mode="sector")}, "cannot-clear"),
        ({"namespace": DATA._replace(enabled=False)}, "disabled"),
        ({"region": DAMAGED._replace(read_only=True)}, "read-only"),
        (
            {
                "region": REGION._replace(bad_ranges=(BadRange(4096, 512),)),
                "recorded": record(Hit(Span(4096, 4608).moved(-2 * MIB), "namespace-metadata")),
            },
            "cannot-clear",
        ),
    ],
)
def test_refusals(given, code):
    assert [refusal.code for refusal in plan(**given).refusals] == [code]


def test_a_recorded_range_that_is_good_again_is_left_alone():
    (step,) = plan(recorded=record(IN_FILE, Hit(Span(0, 512), "free"))).steps
    assert step.damage.hits == (IN_FILE,)
    healed = plan(region=REGION)
    assert (healed.steps, len(healed.warnings)) == ([], 1)


class Killed(BaseException):
    pass


class Kernel:
    """One namespace, behind the adapters that the clearing uses. It can be killed after any of its changes."""

    def __init__(self, monkeypatch, tmp_path):
        self.mounted, self.enabled, self.forced, self.is_raw = True, True, False, False
        self.bad, self.listed_by_bus, self.is_sound, self.users = True, True, True, ()
        self.zeroed, self.changes_left = [], None
        monkeypatch.setattr(notes, "NOTES", str(tmp_path / "damage.json"))
        for target, replacement in {
            "_read_again": lambda dev: self.picture(),
            "Usage": lambda table: None,
            "require_nobody_holds": lambda *arguments: None,
            "udev.settle": lambda: None,
            "sysfs.device_names": lambda dev: [dev],
            "sysfs.raw_device": lambda dev: "/dev/pmem0",
            "sysfs.force_raw": lambda dev, forced: self.change(forced=forced),
            "ndctl.disable_namespace": lambda dev: self.change(enabled=False),
            "ndctl.enable_namespace": lambda dev: self.enable(),
            "mounts.unmount": lambda path: self.change(mounted=False),
            "mounts.mount": lambda *arguments: self.change(mounted=True),
            "mounts.is_mounted": lambda path: self.mounted,
            "filesystem_check.is_sound": lambda *arguments: self.is_sound,
            "blocks.zero_ranges": lambda device, ranges: self.zero(ranges),
        }.items():
            monkeypatch.setattr(f"{clearing.__name__}.{target}", replacement)

    def change(self, **changes):
        vars(self).update(changes)
        if self.changes_left is not None:
            self.changes_left -= 1
            if self.changes_left <= 0:
                raise Killed

    def enable(self):
        self.change(enabled=True, is_raw=self.forced, bad=self.bad and self.listed_by_bus)

    def zero(self, ranges):
        assert not self.mounted
        assert notes.read().losses or not self.loses_data
        self.zeroed += [(offset + (0 if self.is_raw else 2 * MIB), length) for offset, length in ranges]
        self.change(bad=False)

    def picture(self):
        namespace = with_volume(mounts=(MOUNT,) if self.mounted else ())._replace(
            enabled=self.enabled,
            users=self.users,
            mode="raw" if self.is_raw or not self.enabled else "fsdax",
            bad_ranges=(BadRange(MIB, 512),) if self.bad else (),
        )
        return DAMAGED if self.bad and self.listed_by_bus else REGION, namespace

    def step(self, hit=IN_FILE):
        self.loses_data = hit.kind != "free"
        region, namespace = self.picture()
        return plan(namespace, region, record(hit)).steps[0]

    @property
    def is_as_before(self):
        return (self.mounted, self.enabled, self.forced, self.is_raw) == (True, True, False, False)


@pytest.fixture
def kernel(monkeypatch, tmp_path):
    return Kernel(monkeypatch, tmp_path)


@pytest.mark.parametrize("listed_by_bus", [True, False])
def test_just_the_recorded_bytes_are_zeroed_after_the_loss_is_noted(kernel, listed_by_bus):
    kernel.listed_by_bus = listed_by_bus
    clearing.clear(kernel.step())
    stored = notes.read()
    assert (kernel.zeroed, kernel.is_as_before, stored.unfinished) == ([(3 * MIB, 512)], True, None)
    assert [loss.damage.hits for loss in stored.losses] == [(IN_FILE,)]


def test_clearing_free_space_loses_nothing(kernel):
    clearing.clear(kernel.step(Hit(IN_FILE.span, "free")))
    assert (kernel.bad, notes.read().losses) == (False, ())


@pytest.mark.parametrize("changes", range(1, 11))
def test_a_killed_run_is_put_back_by_the_next(kernel, changes):
    kernel.listed_by_bus, kernel.changes_left = False, changes
    with pytest.raises(Killed):
        clearing.clear(kernel.step())
    kernel.changes_left = None
    clearing.put_back()
    assert kernel.is_as_before
    assert kernel.bad or notes.read().losses


def test_a_permit_for_another_verb_is_not_taken(kernel):
    step = kernel.step()
    with pytest.raises(NodeError, match="no permit"):
        clearing.clear(step._replace(permit=step.permit._replace(verb="destroy")))
    assert kernel.zeroed == []


def test_data_written_since_the_plan_is_not_zeroed(kernel):
    step = kernel.step()
    kernel.bad = False
    clearing.clear(step)
    assert (kernel.zeroed, kernel.is_as_before) == ([], True)


def test_a_user_who_came_since_the_plan_stops_it(kernel):
    step = kernel.step()
    kernel.users = ("dd",)
    with pytest.raises(NodeError, match="in use by dd"):
        clearing.clear(step)
    assert (kernel.zeroed, kernel.is_as_before) == ([], True)


def test_the_mount_comes_back_if_the_platform_cannot_clear(kernel):
    def refuse(ranges):
        raise OSError(errno.EIO, "Input/output error")

    kernel.zero = refuse
    with pytest.raises(NodeError, match="could not be cleared"):
        clearing.clear(kernel.step())
    assert kernel.is_as_before


def test_errors_that_stay_listed_are_a_failure(kernel):
    kernel.zero = lambda ranges: None
    with pytest.raises(NodeError, match="still lists them"):
        clearing.clear(kernel.step())


def test_a_filesystem_that_lost_metadata_is_mounted_only_once_it_is_sound(kernel):
    kernel.is_sound = False
    with pytest.raises(clearing.NeedsRepair):
        clearing.clear(kernel.step(Hit(IN_FILE.span, "metadata", "inodes")))
    assert not kernel.mounted
    kernel.is_sound = True
    clearing.put_back()
    assert kernel.is_as_before
