"""The control: release 1.1.0 loses or leaks data where its features meet. This checkout doesn't."""

from collections import Counter

import pytest
from adversary import generation
from adversary.history import KEEP, NO_CONSENT, BrokenPromise, History

ALL, WRITE = ("all",), ("write_everywhere", "between samples")


def in_service(release, regions, layout):
    history = History(release, regions, layout)
    history.run()
    history.meddle(WRITE)
    return history


def repeated_teardown_of_a_module_that_came_first(release):
    history = in_service(release, ("label-less",), "first region")
    history.meddle(("add_module", "label-less", True))
    history.run(("declare", "one each"))
    history.only = "data"  # the first teardown only fails
    history.run(("tear_down", None, "second region"), ("duo",))
    history.run(KEEP, ("duo",))


def reinstall_after_a_module_came_first(release):
    history = in_service(release, ("label-less",), "default")
    history.meddle(("add_module", "label-less", True))
    history.run()
    history.meddle(WRITE, ("reinstall",))
    history.run()


def root_disk_from_when_a_devdax_was_ram(release):
    history = in_service(release, ("labelled",), "RAM")
    history.run(("set", 0, "mode", "devdax"), ALL)
    history.meddle(WRITE, ("restore_root_disk", 1))


def crash_after_ram_was_taken_back_by_hand(release):
    in_service(release, ("labelled",), "RAM").meddle(("take_ram_offline", 0, "devdax"), ("crash",))


def root_disk_from_when_a_filesystem_was_an_applications(release):
    history = in_service(release, ("labelled",), "application")
    history.run(("set", 0, "filesystem", "xfs"), ALL)
    history.meddle(WRITE, ("restore_root_disk", 1))


def disabled_namespace_after_a_module_came_first(release):
    history = in_service(release, ("label-less",), "first region")
    history.meddle(("add_module", "label-less", True), ("reinstall",), ("disable_namespace", 0))
    history.run()


def root_disk_from_before_ram_was_taken_back_by_hand(release):
    in_service(release, ("labelled",), "RAM").meddle(("take_ram_offline", 0, "devdax"), ("restore_root_disk", 1))


def root_disk_from_before_ram_left_the_layout(release):
    history = in_service(release, ("labelled",), "data and RAM")
    history.run(("drop", 1))
    history.meddle(("reboot",), WRITE, ("restore_root_disk", 1))


def devdax_where_a_filesystem_was(release):
    history = in_service(release, ("labelled",), "default")
    history.run(("tear_down",), ALL)
    history.run(("declare", "devdax"))


def devdax_after_ram_and_a_reinstall(release):
    history = in_service(release, ("labelled",), "RAM")
    history.meddle(("reinstall",))
    history.run(("declare", "devdax"))


def consent_left_beside_a_killed_repair(release):
    history = in_service(release, ("labelled",), "default")
    history.meddle(("spoil_page_structures", 0))
    history.run_with_fault(("repair",), NO_CONSENT, ("kill", "erase", 0), resume=False)
    history.run(("leave_consent", "pmem_allow_destroy"))


def reboot_after_a_repair_that_cost_metadata(release):
    history = in_service(release, ("labelled",), "ext4")
    history.meddle(("spoil", 0, True))
    history.run(("repair",))
    history.meddle(("reboot",))


def misnamed_variables(release):
    in_service(release, ("labelled",), "data and RAM").run(("drop_variables",))


BROKEN_IN_1_1_0 = {
    repeated_teardown_of_a_module_that_came_first: "data: .* without consent",
    reinstall_after_a_module_came_first: "names: ",
    root_disk_from_when_a_devdax_was_ram: "ram: a boot made .* over somebody's data",
    crash_after_ram_was_taken_back_by_hand: "ram: a boot made .* over somebody's data",
    root_disk_from_when_a_filesystem_was_an_applications: "hand-over: ",
    disabled_namespace_after_a_module_came_first: "names: ",
    root_disk_from_before_ram_was_taken_back_by_hand: "ram: a boot made .* over somebody's data",
    root_disk_from_before_ram_left_the_layout: "ram: a boot made .* over somebody's data",
    devdax_where_a_filesystem_was: "hand-over: ",
    devdax_after_ram_and_a_reinstall: "hand-over: ",
    consent_left_beside_a_killed_repair: "needless: ",
    reboot_after_a_repair_that_cost_metadata: "damage: ",
    misnamed_variables: "layout: ",
}


@pytest.mark.parametrize("story", BROKEN_IN_1_1_0)
def test_release_1_1_0_breaks_a_promise(story, release_1_1_0):
    with pytest.raises(BrokenPromise, match=f"(?m)^{BROKEN_IN_1_1_0[story]}"):
        story(release_1_1_0)


@pytest.mark.parametrize("story", BROKEN_IN_1_1_0)
def test_this_checkout_keeps_it(story, release):
    story(release)


# Each seed is the first, counting from 0, whose batch has such a history. A change to the choices may move it on.
@pytest.mark.parametrize(
    ("complaint", "choices", "start"),
    [
        ("data: overwrite lost the byte .*unnamed.* without consent", generation.ABOUT_IDENTITY, 8),
        ("names", generation.ABOUT_IDENTITY, 2),
        ("ram: a boot made .* over somebody's data", generation.ABOUT_OLD_ROOT_DISKS, 0),
        ("hand-over", generation.EVERYTHING, 0),
        ("needless", generation.ABOUT_REPAIR, 7),
    ],
    ids=["a wrong teardown", "swapped mounts", "an old root disk", "an earlier owner's bytes", "a killed repair"],
)
def test_the_adversary_catches_release_1_1_0_by_itself(release_1_1_0, complaint, choices, start):
    with pytest.raises(BrokenPromise, match=complaint):
        generation.explore(release_1_1_0, 2000, start, Counter(), complaint, shrink=False, choices=choices)
