"""Windows in which a byte's device depends on the region's address. A pmem region must never move in one."""

import pytest
from cxl.cards import Card
from cxl.simulated_cxl import WINDOWS, Window
from cxl.stories import converges, pmem, ram
from support.formats import GIB
from support.stories import mounted, refusal

BOTH = ("port1", "port2")
MODULO = Window("decoder0.0", 1 << 50, BOTH)
XOR = Window("decoder0.1", 2 << 50, BOTH, uses_xor=True)
FIRST, SECOND = pmem(1, 2, name="first"), pmem(3, 4, name="second")


@pytest.fixture
def with_windows(new_machine):
    def make(*windows):
        persistent = [Card(serial, bridge=BOTH[(serial - 1) % 2]) for serial in (1, 2, 3, 4)]
        volatile = [Card(8, 0, 8 * GIB, "port1"), Card(9, 0, 8 * GIB, "port2")]
        return new_machine([*persistent, *volatile], windows=windows)

    return make


def test_a_pmem_region_alone_in_an_xor_window_comes_back(with_windows):
    machine = with_windows(XOR)
    converges(machine, cxl_regions=[FIRST])
    machine.reboot()
    assert mounted(machine) == {"/mnt/pmem0": "data0"}
    machine.reinstall()
    converges(machine, cxl_regions=[FIRST])


@pytest.mark.parametrize("other", [SECOND, ram()])
def test_only_a_modulo_window_is_shared_with_a_pmem_region(with_windows, other):
    converges(with_windows(MODULO), cxl_regions=[FIRST, other])
    machine = with_windows(XOR)
    assert "XOR" in refusal(machine, "cxl-no-window", cxl_regions=[FIRST, other])
    converges(machine, cxl_regions=[FIRST])
    assert "XOR" in refusal(machine, "cxl-no-window", cxl_regions=[FIRST, other])


@pytest.mark.parametrize("windows", [(XOR, MODULO._replace(address=3 << 50)), (MODULO._replace(size=32 * GIB), XOR)])
def test_a_pmem_region_does_not_spill_into_another_window(with_windows, windows):
    """It would go back to the first window at a boot without the other region."""
    refusal(with_windows(*windows), "cxl-no-window", cxl_regions=[FIRST, SECOND])


def test_nor_into_another_window_of_three_bridges(new_machine):
    bridges = ("port1", "port2", "port3")
    windows = [Window(f"decoder0.{n}", n << 50, bridges, size=48 * GIB) for n in (1, 2)]
    machine = new_machine([Card(n + 1, bridge=bridges[n % 3]) for n in range(6)], windows=windows)
    converges(machine, cxl_regions=[pmem(1, 2, 3)])
    refusal(machine, "cxl-no-window", cxl_regions=[pmem(1, 2, 3), pmem(4, 5, 6, name="second")])


def test_ram_regions_may_move(with_windows):
    machine = with_windows(XOR)
    machine.assemble("pmem", [machine.card(1), machine.card(2)], 256, by="firmware")
    converges(machine, cxl_regions=[ram()], namespaces=[])


def test_xor_means_nothing_in_a_window_of_one_bridge(new_machine):
    machine = new_machine(windows=[window._replace(uses_xor=True) for window in WINDOWS])
    converges(machine, cxl_regions=[pmem(), pmem(3, name="single")])


def test_a_boot_leaves_a_region_down_if_its_place_is_taken(with_windows):
    machine = with_windows(XOR)
    converges(machine, cxl_regions=[FIRST])
    machine.firmware_regions.append(("ram", (8, 9), 256))
    machine.reboot()
    assert machine.unit_succeeded is False and not machine.region_on(1) and not mounted(machine)
    assert machine.shortfalls(cxl_regions=[FIRST]) == {"first": "cxl-region-missing"}


def test_a_region_that_somebody_has_moved_is_neither_used_nor_certified(with_windows):
    machine = with_windows(XOR)
    converges(machine, cxl_regions=[FIRST])
    machine.stop_by_hand(machine.region_on(1))
    machine.assemble_by_hand((3, 4), 256)
    machine.assemble_by_hand((1, 2), 256)
    assert machine.shortfalls(cxl_regions=[FIRST]) == {"first": "cxl-geometry"}
    assert "another address" in refusal(machine, "cxl-wrong-geometry", cxl_regions=[FIRST], allow_destroy="all")


def test_a_hand_made_region_is_adopted_only_where_a_boot_would_put_it(with_windows):
    machine = with_windows(XOR)
    machine.assemble_by_hand((1, 2), 256)
    machine.assemble_by_hand((3, 4), 256)
    assert "another address" in refusal(machine, "cxl-unusable", cxl_regions=[SECOND], namespaces=[])
    converges(machine, cxl_regions=[FIRST], namespaces=[])
    machine.assemble_by_hand((8, 9), 256, "ram")
    assert "XOR" in refusal(machine, "cxl-unusable", cxl_regions=[FIRST, ram()], namespaces=[])


def test_firmwares_regions_stay_where_firmware_puts_them(with_windows):
    machine = with_windows(XOR)
    for serials in ((1, 2), (3, 4)):
        machine.assemble("pmem", [*map(machine.card, serials)], 256, by="firmware")
    converges(machine, cxl_regions=[FIRST, SECOND])
