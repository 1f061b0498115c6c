"""Changes that would leave somebody's /dev/pmem0.1 leading elsewhere after the next boot."""

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.model.node import BootNeed
from support.machine import GIB
from support.stories import refusal


@pytest.fixture
def three_in_a_row(small, monkeypatch):
    def arrange(by_number):
        theirs = [small.by_hand(0, 8 * GIB, name=name, filesystem="xfs") for name in ("low", "theirs", "high")][1]
        need = BootNeed("Line 2 of /etc/fstab mounts it", (theirs.device,), by_number=by_number)
        monkeypatch.setattr(small.release.module("adapters.boot_needs"), "read", lambda node: (need,))
        return small

    return arrange


def absent(name):
    return {"namespaces": {"name": name, "regions": 0, "state": "absent"}, "allow_destroy": name}


def test_nothing_is_removed_below_a_namespace_that_the_boot_knows_by_number(three_in_a_row):
    machine = three_in_a_row(by_number=True)
    assert "give theirs another device name" in refusal(machine, "needed-at-boot", **absent("low"))
    assert not machine.provision(**absent("high"))


def test_nothing_is_created_below_it(three_in_a_row):
    machine = three_in_a_row(by_number=True)
    machine.destroy_namespace("low")
    refusal(machine, "needed-at-boot", namespaces={"name": "new", "mode": "devdax", "size": "8G"})
    assert not machine.provision(namespaces={"name": "new", "mode": "devdax", "size": "9G"})


def test_a_uuid_is_not_affected(three_in_a_row):
    assert not three_in_a_row(by_number=False).provision(**absent("low"))


def test_nothing_is_created_above_it_where_the_kernel_would_sort_the_new_one_first(small, monkeypatch):
    small.by_hand(0, GIB, name="low", filesystem="xfs")
    theirs = small.by_hand(0, 3 * GIB, name="theirs", filesystem="xfs")
    need = BootNeed("Line 2 of /etc/fstab mounts it", (theirs.device,), by_number=True)
    monkeypatch.setattr(small.release.module("adapters.boot_needs"), "read", lambda node: (need,))
    refusal(small, "needed-at-boot", namespaces={"name": "new", "mode": "devdax", "size": "8G"})
