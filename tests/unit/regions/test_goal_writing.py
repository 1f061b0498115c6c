"""Writing goals, and what is left when that fails or is cut off."""

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.adapters import state
from ansible_collections.daxready.pmem.plugins.module_utils.base.errors import NodeError
from ansible_collections.daxready.pmem.plugins.module_utils.model.node import Namespace
from ansible_collections.daxready.pmem.plugins.module_utils.model.record import KnownRegion, Record
from ansible_collections.daxready.pmem.plugins.module_utils.regions.optane import goal_record, ipmctl_goals
from ansible_collections.daxready.pmem.plugins.module_utils.regions.optane.actions import WriteGoal
from ansible_collections.daxready.pmem.plugins.module_utils.regions.optane.model import SocketGoal
from optane_server import APART, GIB, goals, is_converged, layout, perform, refusal

DATA = Namespace("namespace0.0", "fsdax", GIB, GIB, name="data0")
RAW = Namespace("namespace0.0", "raw", GIB, GIB)


class Killed(BaseException):
    pass


def kill(*_):
    raise Killed


@pytest.mark.parametrize(
    "fields",
    [
        {"namespaces": (DATA,)},
        {"namespaces": (RAW,)},
        {"namespaces": (DATA,), "labels": "uninitialised"},
        {"available": 0},
        {"enabled": False},
    ],
)
def test_no_goal_is_written_over_what_appeared_since_the_plan(server, fields):
    node = server.configured().node()
    server.edit_region = lambda region: region._replace(**fields)
    with pytest.raises(NodeError, match="No goal was written for socket 0: region1 still has"):
        perform(WriteGoal(SocketGoal(0)), node)
    assert not server.pending_sockets()


def test_a_goal_that_somebody_wrote_since_the_plan_is_left_alone(server):
    node = server.node()
    server.by_hand("-socket", "0")
    with pytest.raises(NodeError, match="somebody else wrote one"):
        perform(WriteGoal(SocketGoal(0)), node)
    assert server.pending_sockets() == [0]


def test_the_raw_namespace_of_a_region_without_labels_is_no_obstacle(server):
    server.configured().edit_region = lambda region: region._replace(namespaces=(RAW,), labels="uninitialised")
    perform(WriteGoal(SocketGoal(0)), server.node())
    assert server.pending_sockets() == [0]


def test_replaced_regions_are_forgotten_and_new_ones_renewed(server):
    keys = {region.socket: region.key for region in server.configured().node().regions}
    state.RECORD.write(Record(regions=(KnownRegion(keys[0], 0, None), KnownRegion(keys[1], 1, 1))))
    declared = layout("appdirect", reserved={0: 50})
    server.stage(declared)
    assert state.RECORD.read() == Record(regions=(KnownRegion(keys[1], 1, 1),))
    server.hardware.boot()
    server.stage(declared)
    assert state.RECORD.read().renewed == (keys[0],)


def test_a_region_that_was_used_since_the_reboot_is_not_renewed(server):
    server.stage(layout())
    server.hardware.boot()
    server.filled().stage(layout())
    assert [written.settled for written in goal_record.GOALS.read()] == [True, True]
    assert state.RECORD.read().renewed == ()


def test_a_goal_that_leaves_a_module_out_is_cancelled(server):
    node = server.node()
    server.hardware.alter(server.slot(0, 1), manageable=False)
    with pytest.raises(NodeError, match=r"left 0x0101 .* was cancelled"):
        perform(WriteGoal(SocketGoal(0)), node)
    assert not server.pending_sockets()


def test_ipmctls_own_refusal_is_passed_on_and_not_remembered_as_a_goal(server):
    server.run(layout())
    node, remembered = server.node(), goal_record.GOALS.read()
    server.hardware.alter(server.slot(0), security="locked")
    with pytest.raises(NodeError, match="Error 36"):
        perform(WriteGoal(SocketGoal(0, APART)), node)
    assert goal_record.GOALS.read() == remembered


def test_a_label_area_that_cannot_be_written_fails_every_run_and_leaves_no_goal(server):
    server.hardware.alter(server.slot(0, 1), labels_writable=False)
    for _ in range(2):
        with pytest.raises(NodeError, match=r"0x0101: Error 188 .* was cancelled"):
            server.run(layout())
        assert (server.pending_sockets(), server.reboots) == ([], 0)
    server.hardware.alter(server.slot(0, 1), labels_writable=True)
    assert is_converged(server.run(layout()))
    assert len(server.regions()) == 2


def test_a_run_that_is_killed_before_it_sees_that_error_does_not_reboot_next_time(server):
    server.hardware.alter(server.slot(0, 1), labels_writable=False)
    server.answers["-f"] = kill
    with pytest.raises(Killed):
        server.stage(layout())
    server.answers.clear()
    assert server.pending_sockets() == [0]
    with pytest.raises(NodeError, match="Error 188"):
        server.run(layout())
    assert (server.pending_sockets(), server.reboots) == ([], 0)


def test_a_warning_that_ipmctl_words_as_an_error_does_not_fail_the_goal(server):
    server.reword("-f", "<ConfigGoalList>", "Socket 0x0000: Error 127 - Limited.\n<ConfigGoalList>")
    assert server.stage(layout()).needs_reboot
    assert server.pending_sockets() == [0, 1]


def test_a_cancellation_that_fails_is_an_error(server):
    server.by_hand()
    server.hardware.alter(server.slot(0), config_writable=False)
    server.answers["delete"] = lambda completed: completed._replace(status=0)
    with pytest.raises(NodeError, match="did not cancel the goal of socket 0"):
        ipmctl_goals.delete(0)


@pytest.fixture
def half_written(server):
    """Socket 0's goal is written, and socket 1's has failed."""
    server.configured().hardware.alter(server.slot(1), config_writable=False)
    with pytest.raises(NodeError, match=r"Error 109 .* goal of socket 0 is written, and still pending"):
        server.stage(layout(APART))
    assert server.pending_sockets() == [0]
    return server


def test_after_one_sockets_goal_failed_the_next_run_finishes(half_written):
    with pytest.raises(NodeError, match="goal of socket 0 is written, and still pending"):
        half_written.stage(layout(APART))
    half_written.hardware.alter(half_written.slot(1), config_writable=True)
    assert goals(half_written.plan(layout(APART))) == [SocketGoal(1, APART)]
    assert is_converged(half_written.run(layout(APART)))
    assert (len(half_written.regions()), half_written.reboots) == (4, 2)


def test_or_withdraws_the_pending_goal(half_written):
    assert is_converged(half_written.stage(layout("existing")))
    assert not half_written.pending_sockets()


def test_or_is_refused_and_says_that_a_goal_is_pending(half_written):
    half_written.hardware.alter(half_written.slot(1), health="fatal")
    message = refusal(half_written.plan(layout(APART)), "module-failed", "goal-pending")
    assert "wrote for socket 0 is still pending" in message


def test_a_failure_never_leaves_memory_mode_pending_on_one_socket_only(server):
    server.hardware.alter(server.slot(1), config_writable=False)
    with pytest.raises(NodeError, match="goal of socket 0 was cancelled: without the other goals, only some sockets"):
        server.stage(layout(memory=100))
    assert not server.pending_sockets()
    server.hardware.alter(server.slot(1), config_writable=True)
    assert is_converged(server.run(layout(memory=100)))
    assert all(map(server.hardware.memory_mode_bytes, (0, 1)))


@pytest.mark.parametrize("loses_power", [False, True], ids=["killed", "power cut"])
@pytest.mark.parametrize("moment", range(4))
def test_a_run_that_dies_before_or_after_either_goal_is_finished_by_the_next(server, monkeypatch, moment, loses_power):
    server.configured().filled()
    declared = layout(APART, allow_destroy="app0,app1")
    create = ipmctl_goals.create

    def dying(goal):
        if moment == 2 * goal.socket:
            kill()
        pending = create(goal)
        return kill() if moment == 2 * goal.socket + 1 else pending

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(ipmctl_goals, "create", dying)
        server.stage(declared)
    if loses_power:
        server.hardware.boot()
    assert is_converged(server.run(declared))
    assert server.regions() == [(socket, 1, 126) for socket in (0, 0, 1, 1)]
    assert len(state.RECORD.read().renewed) == 4


@pytest.mark.parametrize("text", ["{", "[]", '{"format": 2}', '{"format": 1, "sockets": [{}]}'])
def test_a_damaged_goal_record_writes_no_goal(server, text):
    server.goal_record.write_text(text)
    assert "goal.json can't be read" in refusal(server.plan(layout()), "goal-unknown")
