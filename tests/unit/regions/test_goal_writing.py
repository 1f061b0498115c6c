import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.adapters import state
from ansible_collections.daxready.pmem.plugins.module_utils.base.commands import Completed
from ansible_collections.daxready.pmem.plugins.module_utils.base.errors import NodeError
from ansible_collections.daxready.pmem.plugins.module_utils.model.node import Namespace
from ansible_collections.daxready.pmem.plugins.module_utils.model.record import KnownRegion, Record, Released
from ansible_collections.daxready.pmem.plugins.module_utils.regions.optane.actions import WriteGoal
from ansible_collections.daxready.pmem.plugins.module_utils.regions.optane.model import SocketGoal
from optane_server import GIB, layout, perform

DATA = Namespace("namespace0.0", "fsdax", GIB, GIB, name="data0")
RAW = Namespace("namespace0.0", "raw", GIB, GIB)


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
    assert not server.node().backends["optane"].pending


def test_the_raw_namespace_of_a_region_without_labels_is_no_obstacle(server):
    server.configured().edit_region = lambda region: region._replace(namespaces=(RAW,), labels="uninitialised")
    perform(WriteGoal(SocketGoal(0)), server.node())
    assert len(server.node().backends["optane"].pending) == 6


def test_replaced_regions_are_forgotten_and_new_ones_released(server):
    keys = {region.socket: region.key for region in server.configured().node().regions}
    state.write_record(Record(regions=(KnownRegion(keys[0], 0, None), KnownRegion(keys[1], 1, 1))))
    server.stage(layout({0: "appdirect"}, {0: 50}))
    assert state.read_record() == Record(regions=(KnownRegion(keys[1], 1, 1),))
    server.reboot()
    server.stage(layout({0: "appdirect"}, {0: 50}))
    assert state.read_record().released == (Released(keys[0], 0, 378 * GIB),)


def test_a_region_that_was_used_since_the_reboot_is_not_released(server):
    server.stage(layout())
    server.reboot()
    server.edit_region = lambda region: region._replace(namespaces=(DATA,))
    assert len(server.stage(layout()).actions) == 2
    assert state.read_record().released == ()


def test_a_goal_that_leaves_a_module_out_is_cancelled(server):
    node = server.node()
    server.machine.modules[2].health = "Non-functional"
    with pytest.raises(NodeError, match="left 0x0021"):
        perform(WriteGoal(SocketGoal(0)), node)
    assert not server.node().backends["optane"].pending
    assert not server.goal_record.exists()


def test_ipmctls_own_refusal_is_passed_on_and_not_remembered_as_a_goal(server):
    node = server.node()
    server.machine.modules[0].lock_state = "Locked"
    with pytest.raises(NodeError, match="Error 36"):
        perform(WriteGoal(SocketGoal(0)), node)
    assert not server.goal_record.exists()


def test_a_run_that_dies_after_the_first_goal_is_finished_by_the_next(server):
    server.answers["create"] = lambda _: Completed(-9, "", "")
    with pytest.raises(NodeError, match="killed by signal 9"):
        server.stage(layout())
    server.answers.clear()
    assert not server.run(layout()).refusals
    assert (server.machine.goals_written, server.boots, len(server.machine.regions())) == (2, 1, 2)


@pytest.mark.parametrize("text", ["{", "[]", '{"format": 2}', '{"format": 1, "sockets": [{}]}'])
def test_a_damaged_goal_record_writes_no_goal(server, text):
    server.goal_record.write_text(text)
    (refusal,) = server.plan(layout()).refusals
    assert "goal.json can't be read" in refusal.found
