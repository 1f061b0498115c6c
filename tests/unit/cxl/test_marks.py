"""All that decides where a byte lies is marked, and checked before a region is assembled or anything on it mounted."""

import json

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.operations.reading import read_node
from ansible_collections.daxready.pmem.plugins.module_utils.planner.effects import Effects, Loss
from ansible_collections.daxready.pmem.plugins.module_utils.planner.unfinished import obstacles
from ansible_collections.daxready.pmem.plugins.module_utils.regions.cxl import geometry
from cxl.cards import Card
from cxl.simulated_cxl import Window
from cxl.stories import converges, pmem
from support.formats import GIB, KIB, MIB
from support.simulated_node import BOOT_SETTINGS
from support.stories import mounted, refusal

AT = 5 * MIB + 3 * KIB + 300  # no two geometries keep this byte in the same place
FAST = [pmem(granularity=256)]
OLD = [{"name": "old", "regions": [0], "mount": "/srv/old", "adopt": True}]
XOR = Window("decoder0.0", 1 << 50, ("port1", "port2"), uses_xor=True, xor_maps=(0x2020900,))
THREE = Window("decoder0.0", 1 << 50, ("port1", "port2", "port3"))
MODULO = XOR._replace(uses_xor=False, xor_maps=())
MOVES = {
    "XOR, moved": (XOR, XOR._replace(address=3 << 50)),
    "XOR, other bits": (XOR, XOR._replace(xor_maps=(0x4041200,))),
    "XOR, turned on": (MODULO, XOR),
    "XOR, turned off": (XOR, MODULO),
    "three ways, moved": (THREE, THREE._replace(address=THREE.address + GIB)),
}


def plant(machine, name="data0"):
    machine.plant(name, AT)
    return byte_of(machine, name)


def byte_of(machine, name="data0"):
    return machine.byte_at(machine.locate(name)[1], AT)


def on_the_devices(machine):
    machine.store_labels()
    return [(list(card.labels), dict(card.spare), list(card.media.runs)) for card in machine.cards]


def in_window(new_machine, window):
    machine = new_machine([Card(n + 1, bridge=bridge) for n, bridge in enumerate(window.bridges)], windows=[window])
    return machine, [pmem(*range(1, len(window.bridges) + 1))]


@pytest.mark.parametrize("kept", [[], [{"name": "data", "size": "2GiB"}]], ids=["alone", "beside a marked one"])
def test_a_region_rebuilt_by_hand_stays_down_after_a_crash(machine, kept):
    converges(machine, cxl_regions=FAST, namespaces=kept)
    machine.stop_by_hand(machine.region_on(1))
    machine.namespace_by_hand(machine.assemble_by_hand((1, 2), 512), size=2 * GIB)
    planted, before = plant(machine, "old"), on_the_devices(machine)
    machine.reboot(is_clean=False)
    assert machine.unit_succeeded is False and not machine.running and not mounted(machine)
    refusal(machine, "cxl-geometry-unknown", cxl_regions=FAST, namespaces=OLD, allow_destroy="all")
    assert on_the_devices(machine) == before
    machine.assemble_by_hand((1, 2), 512)
    if not kept:
        converges(machine, cxl_regions=[pmem()], namespaces=OLD)
        machine.reboot(is_clean=False)
    assert byte_of(machine, "old") == planted


@pytest.mark.parametrize("seen_by", ["a run", "the shutdown"])
def test_a_namespace_made_by_hand_in_daxreadys_region_comes_back_once_it_is_seen(machine, seen_by):
    variables = {"cxl_regions": FAST, "namespaces": []}
    converges(machine, **variables)
    machine.namespace_by_hand(machine.region_on(1))
    planted = plant(machine, "old")
    assert machine.shortfalls(**variables) == {"fast": "cxl-not-at-boot"}
    if seen_by == "a run":
        converges(machine, **variables)
    machine.reboot(is_clean=seen_by == "the shutdown")
    assert machine.unit_succeeded and byte_of(machine, "old") == planted
    machine.reinstall()
    converges(machine, **variables)
    assert byte_of(machine, "old") == planted


@pytest.mark.parametrize("move", MOVES)
def test_a_window_that_the_bios_has_changed_gets_no_region(new_machine, move):
    machine, regions = in_window(new_machine, MOVES[move][0])
    converges(machine, cxl_regions=regions)
    planted, before = plant(machine), on_the_devices(machine)
    machine.windows = [MOVES[move][1]]
    for event in (machine.reboot, machine.reinstall):
        event()
        assert not machine.running
        assert "BIOS" in refusal(machine, "cxl-wrong-geometry", cxl_regions=regions, allow_destroy="all")
    assert on_the_devices(machine) == before
    machine.windows = [MOVES[move][0]]
    converges(machine, cxl_regions=regions)
    assert byte_of(machine) == planted


def test_its_data_can_be_given_up_by_uuid(new_machine):
    machine, regions = in_window(new_machine, XOR)
    converges(machine, cxl_regions=regions)
    uuid, machine.windows = machine.namespace("data0").uuid, [XOR._replace(address=3 << 50)]
    machine.reboot()
    converges(machine, cxl_regions=regions, allow_destroy=[uuid, "data0"])


@pytest.mark.parametrize(("window", "by"), [(MODULO, GIB), (THREE, 3 * GIB)])
def test_a_move_that_keeps_the_order_of_the_bytes_is_no_obstacle(new_machine, window, by):
    machine, regions = in_window(new_machine, window)
    converges(machine, cxl_regions=regions)
    machine.windows = [window._replace(address=window.address + by)]
    machine.reboot()
    assert mounted(machine) == {"/mnt/pmem0": "data0"}


@pytest.mark.parametrize("made_by", ["daxready", "hand"])
@pytest.mark.parametrize("change", ["granularity", "address"])
def test_firmwares_changed_region_is_disabled_before_anything_is_mounted(new_machine, change, made_by):
    window = XOR if change == "address" else Window("decoder0.0", 1 << 50, ("port1",))
    machine = new_machine([Card(1), Card(2, bridge=window.bridges[-1])], windows=[window])
    machine.firmware_regions = [("pmem", (1, 2), 256)]
    machine.reboot()
    variables, name = {"cxl_regions": [pmem()]}, "data0"
    if made_by == "hand":
        machine.namespace_by_hand(machine.region_on(1))
        variables["namespaces"], name = OLD, "old"
    converges(machine, **variables)
    planted, before = plant(machine, name), on_the_devices(machine)
    if change == "address":
        machine.windows = [window._replace(address=3 << 50)]
    else:
        machine.firmware_regions = [("pmem", (1, 2), 512)]
    machine.reboot()
    assert machine.unit_succeeded is False and not mounted(machine) and not machine.region_on(1).bank
    assert "BIOS" in refusal(machine, "cxl-wrong-geometry", allow_destroy="all", **variables)
    assert machine.shortfalls(**variables) and on_the_devices(machine) == before
    machine.windows, machine.firmware_regions = [window], [("pmem", (1, 2), 256)]
    machine.reboot()
    assert mounted(machine) and byte_of(machine, name) == planted


def test_a_region_that_takes_less_than_its_data_needs_is_refused(machine):
    variables = {"cxl_regions": FAST, "namespaces": [{"name": "data", "size": "2GiB"}]}
    converges(machine, **variables)
    machine.stop_by_hand(machine.region_on(1))
    machine.assemble_by_hand((1, 2), 256, size=8 * GIB)
    assert machine.shortfalls(**variables) == {"fast": "cxl-geometry"}
    assert "from each device" in refusal(machine, "cxl-wrong-geometry", **variables)


def test_no_other_operation_writes_to_a_scrambled_namespace_or_mounts_it(machine):
    def codes(granularity):
        machine.stop_by_hand(machine.region_on(1))
        machine.assemble_by_hand((1, 2), granularity)
        node = read_node()
        (region,), (namespace,) = node.regions, node.namespaces
        acts = [Effects(destroys=(Loss(verb, region, namespace),)) for verb in ("scratch", "clear-errors")]
        acts.append(Effects(mounts=(namespace, namespace.device)))
        return [refused.code for effects in acts for refused in obstacles(node, "repair", effects)]

    converges(machine, cxl_regions=FAST)
    assert codes(512) == ["cxl-wrong-geometry"] * 3
    assert not codes(256)


def as_release_1_1_0(machine, monkeypatch, **variables):
    """Its stamps end before the phase, and its stored regions have neither `phase` nor `seen`."""
    encoded = geometry.Stamp.encoded
    with monkeypatch.context() as patch:
        patch.setattr(geometry.Stamp, "encoded", lambda stamp: encoded(stamp)[:3])
        if "namespaces" not in variables:
            patch.setattr(geometry, "without_whole_stamp", lambda _uuids: [])
        assert not machine.provision(**variables)
        if "namespaces" in variables:
            machine.reboot()  # which writes the note
    stored = json.loads(machine.files[BOOT_SETTINGS])
    for region in stored["cxl"]["regions"]:
        region.pop("phase", None), region.pop("seen", None)
    machine.files[BOOT_SETTINGS] = json.dumps(stored)


@pytest.mark.parametrize("adopted", [False, True])
@pytest.mark.parametrize("window", [XOR, MODULO], ids=["XOR", "modulo"])
def test_a_region_of_release_1_1_0_gets_its_marks_with_no_data_touched(new_machine, monkeypatch, window, adopted):
    machine, regions = in_window(new_machine, window)
    variables, name = {"cxl_regions": regions}, "data0"
    if adopted:
        machine.namespace_by_hand(machine.assemble_by_hand((1, 2), 256))
        variables["namespaces"], name = OLD, "old"
    as_release_1_1_0(machine, monkeypatch, **variables)
    planted, before = plant(machine, name), on_the_devices(machine)
    converges(machine, **variables)
    machine.reboot(is_clean=False)
    assert [(labels, runs) for labels, _note, runs in on_the_devices(machine)] == [(b[0], b[2]) for b in before]
    machine.windows = [XOR._replace(address=3 << 50)]
    machine.reinstall()
    refusal(machine, "cxl-wrong-geometry", **variables)
    machine.windows = [window]
    converges(machine, **variables)
    assert byte_of(machine, name) == planted
