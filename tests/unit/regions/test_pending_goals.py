"""Goals that wait for a reboot, and what the BIOS makes of them."""

import pytest
from optane_server import APART, actions, goals, is_converged, layout, refusal, warnings


def test_a_matching_pending_goal_is_kept(server):
    server.configured().by_hand("MemoryMode=50")
    before = server.hardware.snapshot()
    assert server.stage(layout("appdirect", 50)).needs_reboot
    assert server.hardware.snapshot() == before
    refusal(server.plan(layout("appdirect", 50, allow_reboot=False)), "reboot-consent")


def test_a_pending_goal_on_mixed_sizes_is_planned_region_by_region(build):
    server = build([128, 0, 0, 512])
    server.by_hand()
    plan = server.plan(layout(namespaces=[{"name": "data", "mode": "devdax"}]))
    created = " ".join(step.action.describe() for step in plan.of_stage("namespaces"))
    assert "252 GiB" in created
    assert "376 GiB" in created


def test_a_different_pending_goal_is_replaced_only_with_consent(server):
    server.by_hand("-socket", "1", "MemoryMode=100")
    message = refusal(server.plan(layout("appdirect", allow_destroy="socket:0")), "goal-pending")
    assert "in Memory Mode" in message
    assert "socket:1" in message
    declared = layout("appdirect", allow_destroy="socket:1")
    plan = server.plan(declared)
    assert actions(plan)[0].describe() == "cancel the pending goal of socket 1"
    assert "can't preview the new goal of socket 1" in warnings(plan)
    assert not plan.unused_consent
    assert is_converged(server.run(declared))
    assert server.regions() == [(0, 2, 252), (1, 2, 252)]


def test_nothing_is_destroyed_for_a_replacement_that_ipmctl_refuses(server):
    server.configured().hardware.add_namespace(server.hardware.regions()[0], "kept")
    server.by_hand("-socket", "1", "Reserved=50")
    refusal(server.stage(layout("appdirect", {0: 75, 1: 10}, 0, allow_destroy="all")), "goal-refused")
    assert server.hardware.namespaces(server.hardware.regions()[0]) == ["kept"]


def test_regions_whose_labels_somebody_elses_goal_wiped_get_a_new_goal(server):
    server.configured().by_hand("-socket", "1", "Reserved=50")
    assert is_converged(server.run(layout("appdirect", 0, 0, allow_destroy="socket:1")))
    assert (server.regions(), server.reboots) == ([(0, 2, 252), (1, 2, 252)], 2)


def test_a_pending_goal_that_leaves_a_module_out_does_not_match(server):
    server.hardware.alter(server.slot(0), manageable=False)
    server.by_hand()
    server.hardware.alter(server.slot(0), manageable=True)
    assert "on some of its DIMMs" in refusal(server.plan(layout()), "goal-pending")


@pytest.mark.parametrize("mode", [None, "existing"])
def test_nothing_is_built_on_regions_that_somebody_elses_goal_will_replace(server, mode):
    server.configured().by_hand("MemoryMode=50")
    assert "next boot" in refusal(server.plan(layout(mode, allow_destroy="all")), "goal-pending")


@pytest.mark.parametrize("mode", ["existing", "appdirect"])
def test_daxreadys_own_goal_is_cancelled_when_the_old_layout_is_declared_again(server, mode):
    server.configured().stage(layout(APART))
    assert is_converged(server.stage(layout(mode)))
    assert not server.pending_sockets()
    server.hardware.boot()
    assert is_converged(server.plan(layout(mode)))


@pytest.mark.parametrize("by_hand", [False, True])
@pytest.mark.parametrize(("bios", "code"), [("reject", "goal-rejected"), ("ignore", "goal-ignored")])
def test_a_goal_that_the_bios_does_not_apply_gets_one_reboot(server, bios, code, by_hand):
    if by_hand:
        server.by_hand()
    for declared in (layout(), layout(), layout("appdirect", allow_destroy="all")):
        message = refusal(server.run(declared, bios), code)
        assert "says: State: " in message
        assert "remove /var/lib/daxready/goal.json" in message
    assert server.reboots == 1

    server.goal_record.unlink()
    assert ("pmem_region_mode: appdirect and socket:1 in pmem_allow_destroy" in message) == (bios == "reject")
    retry = layout("appdirect", allow_destroy="socket:0,socket:1") if bios == "reject" else layout()
    assert is_converged(server.run(retry))
    assert (server.reboots, len(server.regions())) == (2, 2)


def test_after_a_rejection_the_old_layout_or_another_goal_may_be_declared(server):
    assert "Failed - Reverted" in refusal(server.configured().run(layout(APART), "reject"), "goal-rejected")
    assert is_converged(server.plan(layout("appdirect")))
    assert len(goals(server.plan(layout(APART, 50)))) == 2


def test_a_bios_that_quietly_does_something_else_is_caught(server):
    server.stage(layout("appdirect"))
    server.ipmctl("delete", "-goal", "-socket", "1")
    server.configured("-socket", "1", "MemoryMode=100")
    assert "socket 1" in refusal(server.plan(layout("appdirect")), "goal-rejected")


def test_an_applied_goal_whose_region_the_kernel_lacks(server):
    server.edit_region = lambda _region: None
    refusal(server.run(layout()), "region-unseen")
