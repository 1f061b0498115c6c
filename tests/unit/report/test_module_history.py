"""Modules from run to run: replacements, firmware and wear."""

import pytest
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.page.firmware_levels import firmware_levels

from benchmarks.generated_nodes import FIRMWARE
from tests.unit.report.runs import Runs, changed, fleet_on, modules_of, node, passive, with_module

SERIAL = modules_of(node())[0]["serial"]
NEW = {"id": "8089-a2-2101-0000beef", "serial": "0000beef"}


@pytest.fixture
def run(tmp_path):
    return Runs(tmp_path)


def told(changes):
    return [(change.kind, change.text) for change in changes.found]


def without_modules(count):
    own = node()
    del modules_of(own)[:count]
    return own


def test_a_replaced_module_does_not_inherit_the_wear_of_the_old_one(run):
    run(n=with_module(life_used_percent=0))
    changes = run(n=with_module(life_used_percent=30, **NEW))
    assert told(changes) == [("replaced", f"CPU1_DIMM_A2: {SERIAL} was replaced by 0000beef.")]
    assert told(run(n=with_module(life_used_percent=30, **NEW))) == []


def test_a_replacement_is_seen_across_runs_in_which_the_slot_was_empty(run):
    run(n=node())
    assert told(run(n=without_modules(1))) == [("removed", f"CPU1_DIMM_A2: {SERIAL} is gone.")]
    run(n=node("unreachable"))
    assert ("replaced", f"CPU1_DIMM_A2: {SERIAL} was replaced by 0000beef.") in told(run(n=with_module(**NEW)))


def test_a_replacement_may_have_another_handle(run):
    run(n=node())
    assert [kind for kind, _text in told(run(n=with_module(handle=99, **NEW)))] == ["replaced"]


def test_new_device_names_are_no_change_and_swapped_slots_are_no_replacement(run):
    run(n=node())
    assert told(run(n=with_module(with_module(dev="nmem1"), 1, dev="nmem0"))) == []
    swapped = with_module(with_module(handle=16, slot="CPU1_DIMM_B2"), 1, handle=0, slot="CPU1_DIMM_A2")
    assert [kind for kind, _text in told(run(n=swapped))] == ["moved", "moved"]


def test_a_module_that_comes_back_is_fitted(run):
    run(n=node())
    run(n=without_modules(1))
    assert told(run(n=node())) == [("added", f"CPU1_DIMM_A2: {SERIAL} was added.")]


def test_modules_that_could_not_be_read_are_not_gone(run):
    run(n=node())
    assert told(run(n=with_module(id=None))) == []
    unreadable = changed(without_modules(12), "layout", status="error", cause="node-unreadable")
    assert [kind for kind, _text in told(run(n=unreadable))] == ["failing"]


def test_a_firmware_update_is_seen_across_a_run_that_could_not_tell(run):
    run(n=node())
    assert told(run(n=with_module(firmware=None))) == []
    assert told(run(n=with_module(firmware="01.02.00.5500"))) == [
        ("firmware", f"CPU1_DIMM_A2: the firmware was {FIRMWARE}, and is now 01.02.00.5500.")
    ]


def test_the_fleets_firmware_is_counted_by_version():
    old = with_module(firmware="01.02.00.999", min_firmware=FIRMWARE)
    levels = firmware_levels(fleet_on(0, {"old": old, "new": with_module(min_firmware=FIRMWARE)}).outcomes)
    assert [level[1:] for level in levels] == [(FIRMWARE, 23, 0, ["new", "old"]), ("01.02.00.999", 1, 1, ["old"])]


@pytest.mark.parametrize(
    ("figure", "values", "ending"),
    [
        # A point a day from day 20 on: 25 days to go, and 30.
        ("life_used_percent", (50, 60, 70), "at this rate it reaches the limit of 95% on 2026-02-15."),
        ("spares_percent", (60, 50, 40), "the limit of 10% on 2026-02-20."),
        ("life_used_percent", (50, 60, 99), "and has reached the limit of 95%."),
        ("life_used_percent", (90, 50, 60), "the limit of 95% on 2026-02-25."),
        ("life_used_percent", (50, None, 70), "on 2026-02-15."),
        ("life_used_percent", (0, 0, 0.001), "in more than 100 years."),
    ],
)
def test_rising_wear_names_the_date_of_its_limit(run, figure, values, ending):
    for day, value in zip((0, 10, 20), values):
        changes = run(day, keep=1, n=passive(with_module(**{figure: value})))
    [(kind, text)] = told(changes)
    assert kind == "wear"
    assert text.endswith(ending)


def test_the_limit_is_the_operators(run):
    run(0, n=with_module(life_used_percent=50))
    own = with_module(life_used_percent=60)
    own["pmem_certificate"]["options"]["thresholds"] = {"life_used_percent": 70}
    assert told(run(10, n=own))[0][1].endswith("the limit of 70% on 2026-01-21.")


def test_wear_that_stays_is_no_news_and_its_date_moves_away(run):
    run(0, n=with_module(life_used_percent=85))
    run(1, n=with_module(life_used_percent=90))
    assert "the limit of 95% on 2026-01-03" in run.page
    assert told(run(10, n=with_module(life_used_percent=90))) == []
    assert "the limit of 95% on 2026-01-21" in run.page


def test_the_module_that_wears_out_first_speaks_for_its_node(run):
    run(n=with_module(with_module(life_used_percent=10), 1, life_used_percent=80))
    [(_kind, text)] = told(run(n=with_module(with_module(life_used_percent=11), 1, life_used_percent=81)))
    assert text.startswith("CPU1_DIMM_B2")
    assert text.endswith("Wear also rose on 1 other DIMM.")


def test_wear_within_one_second_has_a_date(run):
    run(0, n=with_module(spares_percent=60))
    assert told(run(0, n=with_module(spares_percent=50)))[0][1].endswith("on 2026-01-01.")
