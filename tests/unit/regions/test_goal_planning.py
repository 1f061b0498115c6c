import random

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.base.commands import Completed
from ansible_collections.daxready.pmem.plugins.module_utils.model.node import Host, Module, Node, Region
from ansible_collections.daxready.pmem.plugins.module_utils.planner.plan import RegionPlan
from ansible_collections.daxready.pmem.plugins.module_utils.regions.optane.model import SocketGoal
from optane_server import GIB, Server, layout, plan_goals

APART = "appdirect_not_interleaved"


def goals(plan):
    assert not plan.refusals
    return [action.goal for action in plan.actions]


def refusal(plan, code):
    assert {refused.code for refused in plan.refusals} == {code}
    assert not plan.actions
    return " ".join(map(str, plan.refusals))


def test_factory_state_gets_one_interleaved_region_a_socket(server):
    plan = server.plan(layout())
    assert goals(plan) == [SocketGoal(0), SocketGoal(1)]
    assert plan.needs_reboot
    assert [(r.socket, r.size, r.available, r.ways, r.align) for r in plan.expected] == [
        (socket, 756 * GIB, 756 * GIB, 6, 96 << 20) for socket in (0, 1)
    ]
    server.run(layout())
    assert server.plan(layout()) == RegionPlan()
    assert server.boots == 1


def test_sockets_differ_in_one_reboot(server):
    declared = layout({0: APART, 1: "appdirect"}, {1: 50}, {0: 25})
    plan = server.plan(declared)
    assert goals(plan) == [SocketGoal(0, APART, 0, 25), SocketGoal(1, "appdirect", 50, 0)]
    assert len({r.dev for r in plan.expected}) == len({r.address for r in plan.expected}) == 7
    server.run(declared)
    assert [len(members) for members in server.machine.regions()] == [1] * 6 + [6]
    assert server.boots == 1


@pytest.mark.parametrize("seed", range(40))
def test_any_change_takes_one_reboot_and_then_matches_despite_rounding(monkeypatch, tmp_path, seed):
    dice = random.Random(seed)
    capacity = dice.choice([126, 252, 502]) * GIB + dice.randrange(GIB)
    server = Server(monkeypatch, tmp_path, dice.choice([1, 2, 4, 6]), capacity)
    for _ in range(2):
        memory = dice.choice([0, 1, 99, 100, dice.randrange(101)])
        reserved = dice.choice([0, 100 - memory, dice.randrange(101 - memory)])
        declared = layout(dice.choice(["appdirect", APART]), memory, reserved)
        boots, expected = server.boots, server.plan(declared).expected
        assert not server.run(declared).refusals
        assert server.boots <= boots + 1
        assert server.boots == boots or len(expected) == len(server.node().regions)
        server.goal_record.unlink(missing_ok=True)
        assert server.plan(declared) == RegionPlan()
        held = server.machine.modules[0].current
        assert abs(held["memory"] - capacity * memory / 100) < 2 * GIB


@pytest.mark.parametrize("mode", ["appdirect", APART])
def test_a_region_of_one_module_is_both_modes(monkeypatch, tmp_path, mode):
    assert Server(monkeypatch, tmp_path, per_socket=1).configured().plan(layout(mode)) == RegionPlan()


def test_memory_mode_keeps_its_ram_until_a_mode_is_declared(server):
    server.configured("MemoryMode=100")
    for declared in (layout(), layout(memory=0), layout(allow_destroy=("all",))):
        plan = server.plan(declared)
        assert not (plan.actions or plan.needs_reboot)
        assert "Set pmem_region_mode" in plan.warnings[0]
    plan = server.plan(layout("appdirect"))
    assert goals(plan) == [SocketGoal(0), SocketGoal(1)]
    assert "gives up 756 GiB of Memory Mode RAM" in plan.warnings[0]


def test_unconfigured_modules_that_the_bios_uses_as_ram_keep_it(server):
    for module in server.machine.modules:
        module.current["memory"] = 126 * GIB
    assert not server.plan(layout()).actions


def test_memory_mode_that_daxready_made_is_left_like_any_other(server):
    server.run(layout("appdirect", 100))
    assert goals(server.plan(layout("appdirect"))) == [SocketGoal(0), SocketGoal(1)]


def test_shares_that_are_left_out_survive_a_change_of_mode(server):
    server.configured("MemoryMode=25", "Reserved=25")
    assert server.plan(layout("appdirect")) == RegionPlan()
    plan = server.plan(layout({1: APART}))
    assert goals(plan) == [SocketGoal(1, APART, 25, 26)]  # the reserve was rounded up
    assert plan.replaced == {"region0"}
    assert not plan.warnings


def test_existing_never_writes_a_goal(server):
    assert server.plan(layout("existing", 50)) == RegionPlan()


def test_added_modules_join_only_when_a_mode_is_declared(server):
    added = server.configured().machine.modules[5]
    added.configuration, added.current["appdirect"] = "Not configured", 0
    assert "without the unconfigured 0x0051" in server.plan(layout()).warnings[0]
    assert goals(server.plan(layout("appdirect"))) == [SocketGoal(0)]


def test_a_socket_without_modules_is_refused(server):
    assert "pmem_memory_percent names socket 2" in refusal(server.plan(layout(memory={2: 50})), "no-such-socket")


def test_reboots_need_consent_and_spare_the_controller(server):
    assert "pmem_allow_reboot: true" in refusal(server.plan(layout(allow_reboot="no")), "reboot-consent")
    assert "deferred" in refusal(server.plan(layout(on_controller=True)), "reboot-controller")
    assert len(goals(server.plan(layout(on_controller=True, allow_reboot="deferred")))) == 2
    assert server.configured().plan(layout("appdirect", allow_reboot="no")) == RegionPlan()


@pytest.mark.parametrize(
    ("old", "new", "code", "says"),
    [
        ("Disabled, Frozen", "Locked", "module-locked", "is locked"),
        ("Disabled, Frozen", "Unlocked, Frozen", "module-locked", "security state Unlocked"),
        ("Disabled, Frozen", "Unknown", "module-locked", "security state Unknown"),
        (">Healthy", ">Fatal failure", "module-failed", "Fatal failure"),
        (">Healthy", ">Non-functional", "module-failed", "Non-functional"),
        (">Manageable", ">Unmanageable", "module-failed", "can't be managed"),
        ("Violation>No", "Violation>Yes", "module-population", "population rules"),
        ("<MemoryCapacity>0 B", "<MemoryCapacity>Unknown", "goal-unknown", "can't read"),
    ],
)
def test_unfit_modules_are_refused_by_name(server, old, new, code, says):
    server.reword("-dimm", old, new, count=1)
    message = refusal(server.plan(layout(allow_destroy=("all",))), code)
    assert "module 0x0001 (STANDIN_0_0)" in message
    assert says in message


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("Supported>1", "Supported>0", "takes no goals"),
        ("1LM or 2LM", "1LM", "doesn't allow Memory Mode"),
        (">App Direct", ">Disabled", "doesn't allow App Direct"),
    ],
)
def test_what_the_bios_forbids_is_refused(server, old, new, says):
    server.reword("-capabilities", old, new)
    assert says in refusal(server.plan(layout(memory=50)), "platform")


@pytest.mark.parametrize("version", ["01.00.00.3474", "02.00.00.3809", "02.00.00.3814", "02.00.00.3816"])
def test_unfit_builds_write_no_goal_but_use_existing_regions(server, version):
    server.reword("version", "03.00.00.0468", version)
    assert version in refusal(server.plan(layout()), "ipmctl-version")
    assert server.configured().plan(layout("appdirect")) == RegionPlan()


def test_a_fixed_2x_build_writes_goals(server):
    server.reword("version", "03.00.00.0468", "02.00.00.3820")
    assert len(goals(server.plan(layout()))) == 2


def test_1x_output_that_cannot_be_read(server):
    server.reword("version", "03.00.00.0468", "01.00.00.3279")
    server.reword("-dimm", "DimmList", "Other")
    assert "01.00.00.3279" in refusal(server.plan(layout()), "ipmctl-version")
    plan = server.configured().plan(layout("appdirect"))
    assert "used as they are" in plan.warnings[0]
    assert not plan.refusals


@pytest.mark.parametrize("word", ["version", "-dimm", "-region", "-goal", "-capabilities", "-sensor"])
@pytest.mark.parametrize(
    "spoil",
    [
        lambda _: Completed(0, "", ""),
        lambda _: Completed(0, "\x00\ufffd<<garbage", ""),
        lambda good: good._replace(stdout=good.stdout[:50]),
        lambda good: good._replace(status=-11),
        lambda _: Completed(1, '<Error Type="2">Invalid data</Error>', ""),
    ],
    ids=["silence", "garbage", "cut short", "crash", "error"],
)
def test_unknown_output_writes_no_goal(server, word, spoil):
    server.answers[word] = spoil
    plan = server.plan(layout("appdirect", allow_destroy=("all",)))
    assert word in refusal(plan, "goal-unknown")


def test_unknown_output_blocks_existing_regions_only_when_a_mode_is_to_be_confirmed(server):
    server.configured().reword("-region", "RegionList", "Other")
    refusal(server.plan(layout("appdirect")), "goal-unknown")
    for declared in (layout(), layout("existing")):
        plan = server.plan(declared)
        assert "unchecked" in plan.warnings[0]
        assert not plan.refusals


def test_no_goal_while_ndctl_is_unreadable(server):
    node = server.node()._replace(unknown=("ndctl broke",))
    assert "ndctl broke" in refusal(plan_goals(node, layout(allow_destroy=("all",))), "goal-unknown")


def test_nodes_that_ipmctl_does_not_manage():
    plain = Node(modules=(Module("nmem0"),), regions=(Region("region0", GIB, GIB),))
    assert plan_goals(plain, layout("appdirect", 50)) == RegionPlan()
    optane = Node(modules=(Module("nmem0", is_optane=True),))
    assert "once ipmctl is installed" in plan_goals(optane, layout()).warnings[0]
    refusal(plan_goals(optane._replace(host=Host(tools=frozenset({"ipmctl"}))), layout()), "goal-unknown")


def test_a_region_that_ndctl_cannot_see_needs_consent_for_its_socket(server):
    server.configured().edit_region = lambda region: None if region.dev == "region0" else region
    assert "socket:1" in refusal(server.plan(layout(APART, allow_destroy=("socket:0", "data1"))), "labels-unseen")
    plan = server.plan(layout(APART, allow_destroy=("socket:1",)))
    assert len(goals(plan)) == 2
    assert not server.unused_consent(layout(APART, allow_destroy=("socket:1",)))
    assert "out of reach" in server.plan(layout()).warnings[0]


def test_a_broken_interleave_set_is_not_mistaken_for_blank_modules(server):
    for module in server.machine.on(0):
        module.configuration = "Failed - Broken interleave"
    assert goals(server.plan(layout())) == [SocketGoal(1)]
    assert "Broken interleave" in refusal(server.plan(layout("appdirect")), "labels-unseen")


def test_regions_are_replaced_even_if_the_tools_disagree_on_the_interleave_set(server):
    server.configured().edit_region = lambda region: region._replace(iset_id=7)
    assert server.plan(layout({0: APART})).replaced == {"region1"}


def test_an_optane_region_on_no_known_socket_stops_every_goal(server):
    node = server.node()
    stray = Module("nmem9", "other", 0x9999, is_optane=True)
    node = node._replace(modules=(*node.modules, stray), regions=(Region("region7", GIB, 0, modules=("nmem9",)),))
    assert "region7" in refusal(plan_goals(node, layout(allow_destroy=("all",))), "goal-unknown")


def test_a_matching_pending_goal_is_kept(server):
    server.configured().by_hand("MemoryMode=50")
    written = server.machine.goals_written
    plan = server.stage(layout("appdirect", 50))
    assert plan.needs_reboot
    assert plan.replaced == {"region0", "region1"}
    assert [region.size for region in plan.expected] == [378 * GIB] * 2
    assert server.machine.goals_written == written
    refusal(server.plan(layout("appdirect", 50, allow_reboot="no")), "reboot-consent")


def test_a_different_pending_goal_is_replaced_only_with_consent(server):
    server.by_hand("-socket", "1", "MemoryMode=100")
    message = refusal(server.plan(layout("appdirect", allow_destroy=("socket:0",))), "goal-pending")
    assert "756 GiB in Memory Mode" in message
    assert "socket:1" in message
    declared = layout("appdirect", allow_destroy=("socket:1",))
    assert not server.unused_consent(declared)
    assert not server.run(declared).refusals
    assert len(server.machine.regions()) == 2


def test_a_pending_goal_that_leaves_a_module_out_does_not_match(server):
    server.by_hand()
    server.machine.modules[0].goal = None
    assert "on some of its modules" in refusal(server.plan(layout()), "goal-pending")


@pytest.mark.parametrize("mode", [None, "existing"])
def test_nothing_is_built_on_regions_that_somebody_elses_goal_will_replace(server, mode):
    server.configured().by_hand("MemoryMode=50")
    assert "next boot" in refusal(server.plan(layout(mode, allow_destroy=("all",))), "goal-pending")


@pytest.mark.parametrize("by_hand", [False, True])
@pytest.mark.parametrize(("bios", "code"), [("reject", "goal-rejected"), ("ignore", "goal-ignored")])
def test_a_goal_that_the_bios_does_not_apply_gets_one_reboot(server, bios, code, by_hand):
    server.machine.bios = bios
    if by_hand:
        server.by_hand()
    for declared in (layout(), layout(), layout("appdirect", allow_destroy=("all",))):
        message = refusal(server.run(declared), code)
        assert "State: Failed. The stand-in BIOS" in message
        assert "remove /var/lib/daxready/goal.json" in message
    assert server.boots == 1

    server.machine.bios = "apply"
    server.goal_record.unlink()
    assert ("pmem_region_mode: appdirect and socket:1 in pmem_allow_destroy" in message) == (bios == "reject")
    retry = layout("appdirect", allow_destroy=("socket:0", "socket:1")) if bios == "reject" else layout()
    assert not server.run(retry).refusals
    assert (server.boots, len(server.machine.regions())) == (2, 2)


def test_after_a_rejection_the_old_layout_or_another_goal_may_be_declared(server):
    server.configured().machine.bios = "reject"
    assert "Failed - Reverted" in refusal(server.run(layout(APART)), "goal-rejected")
    assert server.plan(layout("appdirect")) == RegionPlan()
    assert len(goals(server.plan(layout(APART, 50)))) == 2


def test_a_bios_that_quietly_does_something_else_is_caught(server):
    server.stage(layout("appdirect"))
    server.machine.set_goal(server.machine.on(1), 100, 0, interleaved=True)
    server.reboot()
    assert "socket 1" in refusal(server.plan(layout("appdirect")), "goal-rejected")


def test_an_applied_goal_whose_region_the_kernel_lacks(server):
    server.edit_region = lambda _region: None
    refusal(server.run(layout()), "region-unseen")


def test_a_goal_that_ipmctl_cut_down_is_accepted_with_a_warning(server):
    exact = server.machine.set_goal
    server.machine.set_goal = lambda modules, memory, _reserved, interleaved: exact(modules, memory, 30, interleaved)
    declared = layout("appdirect", 0, 0)
    server.run(declared)
    plan = server.run(declared)
    assert "platform's limits" in plan.warnings[0]
    assert (plan.actions, plan.refusals, server.boots) == ((), (), 1)
