"""Persistent CXL regions, one story at a time, through the real reader, planner, performer and boot program."""

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.base.errors import NodeError
from cxl.cards import Card
from cxl.simulated_cxl import WINDOWS
from cxl.stories import converges, pmem, ram
from support.formats import GIB, KIB, MIB, Data
from support.media import Media
from support.simulated_node import BOOT_SETTINGS
from support.stories import after, mounted, refusal

FAST = [pmem(granularity=256)]
AT = 5 * MIB + 3 * KIB + 300  # no two geometries keep this byte in the same place


def plant(machine, name="data0"):
    machine.plant(name, AT)
    return byte_of(machine, name)


def byte_of(machine, name="data0"):
    found = machine.byte_at(machine.locate(name)[1], AT)
    return found if isinstance(found, Data) else None


@pytest.fixture
def data(machine):
    """The machine has data0 on the region `fast`."""
    converges(machine, cxl_regions=FAST)
    return plant(machine)


@pytest.fixture
def old_data(machine):
    """Somebody has made a region with granularity 512 by hand, and the namespace `old` on it."""
    machine.namespace_by_hand(machine.assemble_by_hand((1, 2), 512))
    return plant(machine, "old")


OLD = [{"name": "old", "regions": [0], "mount": "/srv/old", "adopt": True}]


def test_blank_devices_become_a_mount_in_one_run_as_the_preview_said(machine):
    before = machine.fingerprint()
    preview = [type(step.action).__name__ for step in machine.plan(cxl_regions=FAST).steps]
    assert machine.fingerprint() == before
    assert preview[:4] == ["SetBootJob", "Assemble", "Create", "Format"]
    converges(machine, cxl_regions=FAST)
    assert len(machine.done) == len(preview)
    assert machine.geometries() == [((1, 2), 256)]
    assert mounted(machine) == {"/mnt/pmem0": "data0"}


def test_devices_that_nobody_declares_are_left_alone_and_need_no_tool(new_machine):
    machine = new_machine(dimms=[{}])
    machine.host = machine.host._replace(tools=machine.host.tools - {"cxl"})
    assert not machine.plan().missing_tools
    converges(machine)
    assert not machine.running and BOOT_SETTINGS not in machine.files


def test_without_the_tool_the_plan_is_an_estimate_that_asks_for_it(machine):
    machine.host = machine.host._replace(tools=machine.host.tools - {"cxl"})
    plan = machine.plan(cxl_regions=FAST)
    assert plan.missing_tools == ("cxl",) and plan.steps and all(step.estimated for step in plan.steps)
    refusal(machine, "missing-tools", cxl_regions=FAST, install_packages=False)


def test_the_mount_is_back_after_a_boot_that_renames_the_devices(machine, data):
    name = machine.card(1).number
    machine.card(2).arrives_at = 20
    machine.reboot()
    assert machine.card(1).number != name and machine.unit_succeeded
    assert mounted(machine) == {"/mnt/pmem0": "data0"} and byte_of(machine) == data
    assert not machine.plan(cxl_regions=FAST).steps


def test_a_missing_device_stops_only_its_own_region_and_not_for_long(machine):
    regions = [pmem(), pmem(3, name="single")]
    converges(machine, cxl_regions=regions)
    assembled_at = []
    machine.on_assembling = lambda region: assembled_at.append(machine.clock)
    machine.card(2).is_present = False
    machine.reboot()
    assert machine.unit_succeeded is False and machine.boot_took <= 95
    assert machine.geometries() == [((3,), 256)] and assembled_at[0] <= 35
    assert mounted(machine) == {"/mnt/pmem1": "data1"}
    assert machine.shortfalls(cxl_regions=regions) == {"fast": "cxl-device-missing"}
    assert "0x2" in refusal(machine, "cxl-device-missing", cxl_regions=regions, allow_destroy="all")
    machine.card(2).is_present = True
    converges(machine, cxl_regions=regions)
    assert mounted(machine) == {"/mnt/pmem0": "data0", "/mnt/pmem1": "data1"}


@pytest.mark.parametrize("declared", [pmem(granularity=8192), pmem()])
def test_after_a_reinstall_the_geometry_comes_from_the_devices(machine, declared):
    converges(machine, cxl_regions=[pmem(granularity=8192)])
    data = plant(machine)
    machine.reinstall()
    converges(machine, cxl_regions=[declared])
    assert machine.geometries() == [((1, 2), 8192)]
    assert mounted(machine) == {"/mnt/pmem0": "data0"} and byte_of(machine) == data


def test_an_entry_by_uuid_is_found_after_a_reinstall(machine, data):
    namespaces = [{"name": "data0", "uuid": machine.namespace("data0").info_uuid, "mount": "/srv/a"}]
    machine.reinstall()
    converges(machine, cxl_regions=FAST, namespaces=namespaces)
    assert mounted(machine) == {"/srv/a": "data0"}


CHANGES = {
    "granularity": pmem(granularity=512),
    "order": pmem(2, 1),
    "member": pmem(1, 3),
    "fewer": pmem(1),
    "more": pmem(1, 4),
}


@pytest.mark.parametrize("event", ["nothing", "reboot", "reinstall"])
@pytest.mark.parametrize("change", CHANGES)
def test_another_geometry_needs_consent(machine, data, change, event):
    getattr(machine, event, lambda: None)()
    message = refusal(machine, "needs-consent", cxl_regions=[CHANGES[change]])
    assert '"data0"' in message and "To keep it" in message
    converges(machine, cxl_regions=FAST)
    assert byte_of(machine) == data


@pytest.mark.parametrize("event", ["nothing", "reboot", "reinstall"])
@pytest.mark.parametrize("change", CHANGES)
def test_with_consent_the_region_is_made_anew_and_keeps_its_index(machine, data, change, event):
    getattr(machine, event, lambda: None)()
    converges(machine, cxl_regions=[CHANGES[change]], allow_destroy="data0")
    machine.reboot()
    assert [serials for serials, _granularity in machine.geometries()] == [tuple(CHANGES[change]["serials"])]
    assert mounted(machine) == {"/mnt/pmem0": "data0"}
    assert not machine.plan(cxl_regions=[CHANGES[change]]).warnings


def test_moving_a_region_to_other_devices_needs_consent_too(machine, data):
    refusal(machine, "needs-consent", cxl_regions=[pmem(3)])
    converges(machine, cxl_regions=[pmem(3)], allow_destroy="data0")
    assert machine.geometries() == [((3,), 256)] and mounted(machine) == {"/mnt/pmem0": "data0"}


def test_a_dead_device_is_replaced_by_name_and_never_by_all(machine, data):
    machine.card(2).is_present = False
    machine.reboot()
    refusal(machine, "needs-consent", cxl_regions=[pmem(1, 3)], allow_destroy="all")
    converges(machine, cxl_regions=[pmem(1, 3)], allow_destroy="data0")
    assert mounted(machine) == {"/mnt/pmem0": "data0"}


def test_a_region_in_use_is_not_changed(machine, data):
    machine.busy["/mnt/pmem0"] = ("postgres (7)",)
    assert "postgres" in refusal(machine, "in-use", cxl_regions=[pmem(2, 1)], allow_destroy="all")


def test_a_namespace_that_appears_during_the_run_stops_the_change(machine, data):
    after(machine, "DESTROY namespace", lambda: machine.namespace_by_hand(machine.region_on(1), "new"))
    with pytest.raises(NodeError, match="somebody else"):
        machine.provision(cxl_regions=[pmem(2, 1)], allow_destroy="data0")
    assert mounted(machine) == {"/srv/new": "new"}


def test_labels_that_appear_during_the_run_are_not_erased(machine, data):
    def meddle():
        label = machine.card(1).labels[0]
        machine.card(1).labels.append(label._replace(uuid=machine.new_uuid(), name="new"))

    machine.stop_by_hand(machine.region_on(1))
    after(machine, "fstab", meddle)
    with pytest.raises(NodeError, match="not those of the plan"):
        machine.provision(cxl_regions=[pmem(2, 1)], allow_destroy="data0")
    assert len(machine.card(1).labels) == 2


def test_labels_that_cannot_be_read_are_not_taken_for_none(machine, data):
    machine.reinstall()
    machine.broken_tool = "cxl read-labels"
    refusal(machine, "unknown", cxl_regions=FAST)


@pytest.mark.parametrize("regions", [FAST, [pmem(granularity=512)], None])
@pytest.mark.parametrize("teardown", [False, True])
def test_what_a_wrongly_assembled_region_shows_is_never_touched(machine, data, regions, teardown):
    machine.reinstall()
    machine.assemble_by_hand((1, 2), 512)
    assert byte_of(machine) != data
    variables = {"cxl_regions": regions, "allow_destroy": "all"}
    assert "cxl destroy-region" in refusal(machine, "cxl-wrong-geometry", teardown=teardown, **variables)
    assert list(machine.shortfalls(**variables).values()) == ["cxl-geometry"]


def test_a_boot_assembles_nothing_that_the_labels_contradict(machine, data):
    stale = machine.files[BOOT_SETTINGS]
    for change in ("granularity", "order"):
        converges(machine, cxl_regions=[CHANGES[change]], allow_destroy="data0")
        machine.files[BOOT_SETTINGS] = stale
        machine.reboot()
        assert machine.unit_succeeded is False and not machine.running


def test_a_region_made_by_hand_is_adopted_and_then_survives_a_reinstall(machine, old_data):
    variables = {"cxl_regions": [pmem()], "namespaces": OLD}
    region = machine.region_on(1)
    converges(machine, **variables)
    assert machine.running == [region]
    assert "don't reinstall" in " ".join(machine.plan(**variables).warnings)
    machine.reboot()
    assert mounted(machine) == {"/srv/old": "old"} and not machine.plan(**variables).warnings
    machine.reinstall()
    refusal(machine, "needs-consent", cxl_regions=FAST, namespaces=OLD)
    converges(machine, **variables)
    assert byte_of(machine, "old") == old_data


def test_a_region_that_was_rebuilt_by_hand_is_not_assembled_the_old_way(machine):
    converges(machine, cxl_regions=FAST, namespaces=[])
    machine.reboot()
    machine.stop_by_hand(machine.region_on(1))
    machine.namespace_by_hand(machine.assemble_by_hand((1, 2), 512))
    planted = plant(machine, "old")
    machine.reboot()
    assert not machine.running
    refusal(machine, "cxl-geometry-unknown", cxl_regions=FAST, namespaces=OLD)
    machine.assemble_by_hand((1, 2), 512)
    converges(machine, cxl_regions=[pmem()], namespaces=OLD)
    machine.reboot()
    assert byte_of(machine, "old") == planted


def test_a_wrong_guess_by_hand_is_put_right_by_a_reboot(machine, data):
    machine.reboot()
    machine.stop_by_hand(machine.region_on(1))
    machine.assemble_by_hand((1, 2), 512)
    machine.reboot()
    assert byte_of(machine) == data


def test_a_note_says_nothing_of_later_namespaces(machine, old_data):
    converges(machine, cxl_regions=[pmem()], namespaces=OLD)
    machine.reboot()
    machine.reinstall()
    for card in machine.cards:
        card.labels, card.media = [], Media()
    machine.namespace_by_hand(machine.assemble_by_hand((1, 2), 1024))
    machine.reboot()
    assert machine.card(1).spare
    refusal(machine, "cxl-geometry-unknown", cxl_regions=[pmem()], namespaces=OLD)


@pytest.mark.parametrize("declared", [pmem(), pmem(granularity=512), pmem(granularity=256)])
def test_a_granularity_that_is_stored_nowhere_is_not_guessed(machine, old_data, declared):
    uuid = machine.namespace("old").uuid
    machine.reboot()
    message = refusal(machine, "cxl-geometry-unknown", cxl_regions=[declared], allow_destroy="all,old")
    assert "cxl create-region" in message and uuid in message
    converges(machine, cxl_regions=[declared], allow_destroy=[uuid, "data0"])


def test_one_device_needs_no_granularity(machine):
    machine.namespace_by_hand(machine.assemble_by_hand((3,), 4096))
    data = plant(machine, "old")
    machine.reboot()
    converges(machine, cxl_regions=[pmem(3, granularity=256)], namespaces=OLD)
    assert byte_of(machine, "old") == data


def test_a_hand_made_region_that_shows_its_namespace_as_raw_is_not_adopted(machine, old_data):
    machine.reboot()
    machine.assemble_by_hand((1, 2), 4096)
    assert machine.namespace("old").mode == "raw"
    refusal(machine, "cxl-wrong-geometry", cxl_regions=[pmem()], namespaces=OLD, allow_destroy="all")


def test_firmwares_region_is_used_and_never_destroyed(machine):
    machine.firmware_regions = [("pmem", (1, 2), 1024)]
    machine.reboot()
    converges(machine, cxl_regions=[pmem()])
    data = plant(machine)
    machine.reboot()
    assert machine.unit_succeeded and byte_of(machine) == data
    refusal(machine, "cxl-not-ours", cxl_regions=FAST, allow_destroy="all")
    converges(machine, cxl_regions=[pmem(state="absent")], allow_destroy="all")
    assert byte_of(machine) == data and BOOT_SETTINGS not in machine.files


@pytest.mark.parametrize("regions", [None, []])
def test_a_region_that_is_no_longer_listed_is_kept(machine, data, regions):
    variables = {"cxl_regions": regions, "namespaces": {"name": "data"}}
    converges(machine, **variables)
    assert ("state: absent" in " ".join(machine.plan(**variables).warnings)) == (regions == [])
    machine.reboot()
    assert byte_of(machine) == data


def test_a_new_name_changes_nothing_else(machine, data):
    converges(machine, cxl_regions=[pmem(name="quick")])
    assert byte_of(machine) == data and "fast" not in machine.files[BOOT_SETTINGS]


@pytest.mark.parametrize("is_running", [True, False])
def test_an_absent_region_goes_with_consent_and_leaves_nothing(machine, data, is_running):
    if not is_running:
        machine.stop_by_hand(machine.region_on(1))
    variables = {"cxl_regions": [pmem(state="absent")], "namespaces": []}
    assert machine.shortfalls(**variables) == {"fast": "cxl-geometry"}
    refusal(machine, "needs-consent", **variables)
    converges(machine, allow_destroy="data0", **variables)
    assert not (machine.running or machine.card(1).labels or machine.record.regions or "pmem0" in machine.fstab)
    assert not [path for path in machine.files if "boot" in path or "cxl.service" in path]


@pytest.mark.parametrize("namespaces", [[{"name": "data"}], [{"name": "data0", "regions": [0]}]])
def test_a_teardown_needs_consent_and_leaves_nothing_for_the_next_boot(machine, namespaces):
    variables = {"cxl_regions": [pmem(), ram()], "namespaces": namespaces}
    converges(machine, **variables)
    assert '"tier"' in refusal(machine, "needs-consent", teardown=True, allow_destroy="data0", **variables)
    assert '"data0"' in refusal(machine, "needs-consent", teardown=True, allow_destroy="tier", **variables)
    assert not machine.provision(teardown=True, allow_destroy="data0,tier", **variables)
    again = machine.plan(teardown=True, **variables)
    assert not (again.steps or again.refusals or machine.running or machine.card(1).labels or machine.record.regions)
    assert not [path for path in machine.files if "boot" in path or "cxl.service" in path]
    converges(machine, allow_destroy="data0", **variables)


@pytest.mark.parametrize("variables", [{"cxl_regions": FAST, "namespaces": []}, {"cxl_regions": [], "namespaces": []}])
def test_a_teardown_keeps_what_is_not_declared(machine, data, variables):
    assert not machine.provision(teardown=True, allow_destroy="all", **variables)
    machine.reboot()
    assert byte_of(machine) == data


@pytest.mark.parametrize("is_stored", [True, False])
def test_a_teardown_neither_assembles_nor_erases_what_it_cannot_see(machine, data, is_stored):
    machine.stop_by_hand(machine.region_on(1)) if is_stored else machine.reinstall()
    assert "not assembled" in " ".join(machine.plan(teardown=True, cxl_regions=FAST).warnings)
    assert not machine.provision(teardown=True, cxl_regions=FAST, allow_destroy="all")
    assert not machine.running and machine.card(1).labels


def test_a_region_in_the_wrong_order_is_not_taken_for_empty(machine, data):
    machine.reinstall()
    machine.assemble_by_hand((2, 1), 256)
    assert "another order" in refusal(machine, "unaccounted", cxl_regions=[pmem(2, 1)], allow_destroy="all")


def test_a_node_with_only_blank_devices_is_told_of_the_variable(machine):
    assert "pmem_cxl_regions" in refusal(machine, "no-regions")


def test_regions_are_counted_after_the_dimms_in_the_declared_order(new_machine):
    machine = new_machine(dimms=[{}, {}])
    regions = [pmem(4, name="far"), pmem(), ram()]
    converges(machine, cxl_regions=regions)
    for event in (machine.reboot, machine.reinstall):
        event()
        converges(machine, cxl_regions=regions[::-1])
        assert [machine.region_on(serial).bank.labels[0].name for serial in (4, 1)] == ["data2", "data3"]
        assert len(mounted(machine)) == 4


def test_uneven_devices_give_their_common_share(new_machine):
    machine = new_machine([Card(1), Card(2, 8 * GIB + 100 * MIB)])
    assert "8.1 GiB unused" in " ".join(machine.plan(cxl_regions=FAST).warnings)
    converges(machine, cxl_regions=FAST)
    assert machine.region_on(1).size == 16 * GIB


def test_a_partitioned_device_is_in_a_region_of_each_type(new_machine):
    machine = new_machine([Card(1, ram=4 * GIB), Card(2, ram=8 * GIB)])
    converges(machine, cxl_regions=FAST)
    data, regions = plant(machine), [*FAST, ram(1, 2)]
    assert "destroy-region" in refusal(machine, "cxl-unusable", cxl_regions=regions)
    machine.stop_by_hand(machine.region_on(1))
    converges(machine, cxl_regions=regions)
    machine.reboot()
    assert machine.unit_succeeded and len(machine.running) == 2 and byte_of(machine) == data


def test_a_region_is_not_destroyed_while_a_later_one_would_keep_it_from_coming_back(machine):
    converges(machine, cxl_regions=[pmem(), pmem(3, name="later")])
    data = plant(machine, "data1")
    variables = {"cxl_regions": [pmem(2, 1), pmem(3, name="later")], "allow_destroy": "data0"}
    assert "reverse order" in refusal(machine, "cxl-unusable", **variables)
    machine.stop_by_hand(machine.region_on(3))
    converges(machine, **variables)
    assert byte_of(machine, "data1") == data and len(mounted(machine)) == 2


def test_two_regions_on_one_bridge_change_in_one_run(machine):
    converges(machine, cxl_regions=[pmem(), pmem(3, name="later")])
    converges(machine, cxl_regions=[pmem(3, 2), pmem(1, name="later")], allow_destroy="all")
    assert len(mounted(machine)) == 2


@pytest.mark.parametrize(
    ("entry", "windows", "code", "words"),
    [
        (pmem(4, 1), WINDOWS, "cxl-no-window", "serials: [0x1, 0x4]"),
        (pmem(1, 4, granularity=256), WINDOWS, "cxl-no-window", "only granularity 4096"),
        (pmem(1, 2, 4), WINDOWS, "cxl-no-window", "Choose another set of devices"),
        (pmem(), [WINDOWS[0]._replace(size=20 * GIB)], "cxl-no-window", "20 GiB free"),
        (ram(), [window._replace(types=("pmem",)) for window in WINDOWS], "cxl-no-window", "Linux 6.3"),
        (pmem(8, 9), WINDOWS, "cxl-unusable", "0 B of persistent"),
        (pmem(1, 7), WINDOWS, "cxl-device-missing", "It has 0x1, 0x2"),
    ],
)
def test_what_the_hardware_cannot_do_is_refused_first(new_machine, entry, windows, code, words):
    assert words in refusal(new_machine(windows=windows), code, cxl_regions=[entry])


def test_serial_numbers_that_do_not_single_out_a_device_are_refused(new_machine):
    assert "no CXL device at all" in refusal(new_machine([]), "cxl-device-missing", cxl_regions=FAST)
    assert "write it with 0x" in refusal(new_machine([Card(0x1001)]), "cxl-device-missing", cxl_regions=[pmem(1001)])
    refusal(new_machine([Card(0), Card(0)]), "cxl-unusable", cxl_regions=[pmem(0)])


def test_a_tool_that_is_too_old_is_refused(machine):
    machine.cxl_release = 76
    assert "cxl 77" in refusal(machine, "missing-tools", cxl_regions=[ram()], namespaces=[])
    converges(machine, cxl_regions=FAST)


@pytest.mark.parametrize("lost", ["sysinit.target.wants", "daxready-boot", "boot.json"])
def test_a_boot_that_would_not_assemble_fails_certification_and_is_repaired(machine, data, lost):
    machine.files = {path: text for path, text in machine.files.items() if lost not in path}
    assert machine.shortfalls(cxl_regions=FAST) == {"fast": "cxl-not-at-boot"}
    machine.reboot()
    assert machine.shortfalls(cxl_regions=FAST) == {"fast": "cxl-region-missing"}
    converges(machine, cxl_regions=FAST)
    machine.reboot()
    assert byte_of(machine) == data


def test_stored_wishes_that_cannot_be_read_stop_the_run_and_not_the_boot(machine, data):
    machine.files[BOOT_SETTINGS] = machine.files[BOOT_SETTINGS].replace('"granularity": 256', '"granularity": 300')
    assert BOOT_SETTINGS in refusal(machine, "unknown", cxl_regions=FAST)
    machine.reboot()
    assert machine.unit_succeeded is False and not machine.running
