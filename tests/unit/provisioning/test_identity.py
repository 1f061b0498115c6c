"""A namespace without a label is known by a mark on its media, and never by the order of the hardware."""

import pytest
from support.machine import GIB
from support.stories import killed_in, refusal

LABEL_LESS = {"labels": "unsupported"}
OLD, NEW = {"name": "old", "regions": 0}, {"name": "new", "regions": 1}
KINDS = {
    "xfs": {},
    "ext4 in sector mode": {"mode": "sector", "filesystem": "ext4"},
    "devdax": {"mode": "devdax"},
    "none": {"filesystem": "none"},
}


def with_earlier_module_added(new_machine, before, after, region=LABEL_LESS):
    """The node has had one module. Returns it with the second one, and the namespaces of the old and the new."""
    machine = new_machine(region, region)
    machine.banks[0].visible = False
    assert not machine.provision(**before)
    machine.banks[0].visible = True
    machine.reboot()
    assert not machine.provision(**after)
    new, old = (bank.labels[0] for bank in machine.banks)
    machine.plant(old.dev)
    machine.plant(new.dev)
    return machine, old, new


def places(machine):
    mounts = {mount.path: mount.source for mount in machine.mounts}
    return {**mounts, **machine.links}


@pytest.mark.parametrize("region", [LABEL_LESS, {}], ids=["label-less", "labelled"])
@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
@pytest.mark.parametrize("consent", ["new", "region:1"])
def test_a_repeated_teardown_leaves_the_undeclared_neighbour(new_machine, region, kind, consent):
    old_entry, new_entry = {**OLD, **kind}, {**NEW, **kind}
    machine, old, _new = with_earlier_module_added(
        new_machine, {"namespaces": [old_entry]}, {"namespaces": [old_entry, new_entry]}, region
    )
    held = machine.contents(old)
    assert not machine.provision(namespaces=[new_entry], allow_destroy=consent, teardown=True)
    assert not machine.provision(namespaces=[new_entry], allow_destroy=consent, teardown=True)
    assert not machine.done
    assert machine.contents(old) == held and len(machine.planted()) == 1


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_after_a_reinstall_each_namespace_is_in_its_old_place(new_machine, kind):
    variables = {"namespaces": [{"name": "data", **kind}]}
    machine, old, _new = with_earlier_module_added(new_machine, variables, variables)
    before, planted = places(machine), machine.planted()
    assert old.device in (before.get("/mnt/data0"), before.get("data0"))
    machine.reinstall()
    assert not machine.provision(**variables)
    assert (places(machine), machine.planted()) == (before, planted)


def test_after_a_reinstall_consent_for_one_name_does_not_reach_another(new_machine):
    machine, old, _new = with_earlier_module_added(new_machine, {"namespaces": [OLD]}, {"namespaces": [OLD, NEW]})
    held = machine.contents(old)
    for _again in range(2):
        machine.reinstall()
        assert not machine.provision(namespaces=[NEW], allow_destroy="new", teardown=True)
    assert machine.contents(old) == held and len(machine.planted()) == 1


@pytest.fixture
def without_marks(monkeypatch):
    """For as long as it lasts, runs write no mark, like those of releases 1.0.0 and 1.1.0."""

    def switch_off(machine, patch):
        patch.setattr(machine.release.module("planner.marks"), "plan_marks", lambda *_arguments: None)
        patch.setattr(machine.release.module("planner.namespaces.planning"), "mark_for", lambda name, index: b"")

    def build(new_machine, variables):
        with monkeypatch.context() as patch:
            switch_off(new_machine(), patch)
            return with_earlier_module_added(new_machine, variables, variables)[0]

    return build


def test_the_filesystems_of_an_earlier_release_get_their_marks_while_they_are_in_use(new_machine, without_marks):
    machine = without_marks(new_machine, {})
    before, planted = places(machine), machine.planted()
    machine.busy = dict.fromkeys(before, ("process 7 (db)",))
    assert not machine.provision()
    assert [step.split(" the label ")[0] for step in machine.done] == [
        "give the filesystem of data0",
        "give the filesystem of data1",
    ]
    machine.reinstall()
    assert not machine.provision()
    assert (places(machine), machine.planted()) == (before, planted)


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_with_no_mark_and_no_record_the_order_of_the_hardware_is_not_trusted(new_machine, without_marks, kind):
    variables = {"namespaces": [{"name": "data", **kind}]}
    machine = without_marks(new_machine, variables)
    before, planted = places(machine), machine.planted()
    uuids = [machine.info(bank.labels[0]).uuid for bank in reversed(machine.banks)]
    machine.reinstall()
    assert uuids[0] in refusal(machine, "unmarked", **variables)
    refusal(machine, "needs-consent", **variables, allow_destroy="data0,data1", teardown=True)
    assert not machine.provision(namespaces=[{"name": f"data{n}", "uuid": uuids[n], **kind} for n in (0, 1)])
    assert (places(machine), machine.planted()) == (before, planted)


def test_another_name_takes_a_namespace_over_only_with_adopt(new_machine):
    machine = new_machine(LABEL_LESS)
    assert not machine.provision(namespaces=[OLD])
    machine.plant(machine.banks[0].labels[0].dev)
    renamed = {"name": "renamed", "regions": 0, "mount": "/srv/renamed"}
    assert "declare it with uuid:" in refusal(machine, "needs-consent", namespaces=[renamed], allow_destroy="renamed")
    assert not machine.provision(namespaces=[{**renamed, "adopt": True}])
    machine.reinstall()
    assert not machine.provision(namespaces=[renamed])
    assert list(places(machine)) == ["/srv/renamed"] and machine.planted()


def test_consent_by_its_name_covers_an_undeclared_namespace_that_has_the_mark(new_machine):
    machine = new_machine(LABEL_LESS)
    assert not machine.provision(namespaces=[OLD])
    machine.plant(machine.banks[0].labels[0].dev)
    assert not machine.provision(namespaces=[{"name": "next", "regions": 0}], allow_destroy="old")
    assert list(places(machine)) == ["/mnt/next"] and not machine.planted()


def test_a_module_from_another_node_with_the_same_mark_is_refused(new_machine):
    machine = new_machine(LABEL_LESS, LABEL_LESS)
    for hidden in machine.banks:
        for bank in machine.banks:
            bank.visible = bank is not hidden
        machine.reinstall()
        assert not machine.provision(namespaces=[OLD])
    machine.banks[1].visible = True
    machine.reinstall()
    refusal(machine, "ambiguous-name", namespaces=[OLD])


def test_somebody_elses_label_stays(new_machine):
    machine = new_machine(LABEL_LESS)
    device = machine.by_hand(0, filesystem="xfs", mount="/srv/x").device
    machine.release.marks.write_label(machine, device, "xfs", "theirs")
    assert not machine.provision(namespaces=[{"name": "x", "regions": 0, "mount": "/srv/x"}])
    assert machine.namespace(device).volumes[0].signature.label == "theirs"


@pytest.mark.parametrize("moment", range(1, 13))
def test_a_run_that_is_killed_while_it_marks_a_devdax_is_finished(new_machine, moment):
    machine, variables = new_machine(LABEL_LESS, LABEL_LESS), {"namespaces": [{"name": "heap", "mode": "devdax"}]}
    killed_in(machine, "ndctl", moment, **variables)
    assert not machine.provision(**variables)
    assert machine.links == {f"heap{n}": machine.banks[n].labels[0].device for n in (0, 1)}


SMALL = [{"name": "db", "size": f"{GIB}B"}]


@pytest.mark.parametrize("teardown", [False, True])
@pytest.mark.parametrize(
    ("recorded", "given"),
    [
        ({"namespaces": SMALL}, {}),
        ({"namespaces": SMALL}, {"allow_destroy": "all", "region_mode": "existing"}),
        ({"namespaces": []}, {}),
        ({"demotion": True}, {}),
    ],
)
def test_a_run_that_has_lost_the_recorded_layout_is_refused(machine, recorded, given, teardown):
    assert not machine.provision(**recorded)
    assert f"pmem_{next(iter(recorded))}" in refusal(machine, "layout-missing", **given, teardown=teardown)


def test_the_default_layout_needs_no_variables_again_or_after_a_teardown(machine):
    machine.by_hand(0, size=GIB, name="theirs")
    assert not machine.provision(namespaces=SMALL)
    assert not machine.provision(namespaces=SMALL, allow_destroy="db0,db1", teardown=True)
    assert not machine.provision()
    assert not machine.provision()
    assert sorted(places(machine)) == ["/mnt/pmem0", "/mnt/pmem1"]


def test_a_replacement_takes_the_missing_regions_index_also_after_a_run_without_consent(machine):
    layout = [{"name": "left", "regions": 0}, {"name": "right", "regions": 1}]
    assert not machine.provision(namespaces=layout)
    machine.banks[1].visible = False
    machine.add_region(socket=1)
    machine.reboot()
    assert not machine.provision(namespaces=layout)
    assert not machine.provision(namespaces=layout, allow_destroy="missing:1")
    assert [label.name for label in machine.banks[2].labels] == ["right"]


def test_a_devdax_is_not_renamed_by_adopt_because_its_mark_would_keep_the_old_name(new_machine):
    machine = new_machine(LABEL_LESS)
    assert not machine.provision(namespaces=[{**OLD, "mode": "devdax"}])
    refusal(machine, "needs-consent", namespaces=[{"name": "kept", "regions": 0, "mode": "devdax", "adopt": True}])


def test_a_teardown_does_not_take_another_name_for_its_own_by_the_mount_point(new_machine):
    machine = new_machine(LABEL_LESS)
    machine.by_hand(0, filesystem="xfs", mount="/srv/x")
    assert not machine.provision(namespaces=[{**OLD, "mount": "/srv/x"}])
    other = [{"name": "other", "regions": 0, "mount": "/srv/x"}]
    assert not machine.provision(namespaces=other, allow_destroy="other", teardown=True)
    assert machine.planted() and list(places(machine)) == ["/srv/x"]


@pytest.mark.parametrize("teardown", [False, True])
def test_a_disabled_namespace_is_enabled_before_its_name_goes_to_another(new_machine, teardown):
    machine = new_machine(LABEL_LESS, LABEL_LESS)
    machine.banks[0].visible = False
    assert not machine.provision(namespaces=[OLD])
    old = machine.banks[1].labels[0]
    machine.plant(old.dev)
    machine.banks[0].visible = True
    machine.reinstall()
    machine.disable_namespace(old.dev)
    if teardown:
        assert not machine.provision(namespaces=[NEW], allow_destroy="new", teardown=True)
    else:
        assert not machine.provision(namespaces=[OLD])
        assert places(machine) == {"/mnt/old": old.device}
    assert machine.planted()


def test_a_teardown_of_a_part_does_not_make_the_rest_of_the_layout_optional(machine):
    kept = {"name": "kept", "size": "1GiB"}
    assert not machine.provision(namespaces=[*SMALL, kept])
    assert not machine.provision(namespaces=SMALL, allow_destroy="db0,db1", teardown=True)
    refusal(machine, "layout-missing")
