"""However a run ends, no boot gets Memory Mode on some sockets only."""

import os
import signal
import time

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.base import lock
from ansible_collections.daxready.pmem.plugins.module_utils.planner.effects import Effects, Loss
from ansible_collections.daxready.pmem.plugins.module_utils.planner.unfinished import obstacles
from ansible_collections.daxready.pmem.plugins.module_utils.regions.optane import reading
from optane_server import is_converged, layout, refusal

MEMORY = layout("appdirect", 100)


def kill_run_after(server, word, declared):
    """A real SIGKILL, once the first ipmctl command with that word has ended."""
    child = os.fork()
    if not child:
        try:
            server.answers[word] = lambda _completed: os.kill(os.getpid(), signal.SIGKILL)
            server.stage(declared)
        finally:
            os._exit(0)
    assert os.waitpid(child, 0)[1] == signal.SIGKILL


def wait_for_watcher(server):
    deadline = time.monotonic() + 60
    while list(server.goal_record.parent.glob("*.cancelled")):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    with lock.node_lock(60):
        pass


@pytest.mark.parametrize("reboots", [False, True])
def test_a_kill_between_two_goals_cancels_the_first(server, reboots):
    kill_run_after(server.configured(), "-f", MEMORY)
    wait_for_watcher(server)
    assert not server.pending_sockets()
    if reboots:
        server.hardware.boot()
        assert not any(map(server.hardware.memory_mode_bytes, (0, 1)))
    assert is_converged(server.run(MEMORY))
    assert all(map(server.hardware.memory_mode_bytes, (0, 1)))


def test_a_kill_between_two_cancellations_cancels_the_second(server):
    server.configured().stage(MEMORY)
    kill_run_after(server, "delete", layout("existing"))
    wait_for_watcher(server)
    assert not server.pending_sockets()


@pytest.fixture
def uneven(server, monkeypatch):
    """Socket 0's goal is whole and recorded, socket 1 has none, and the watcher was killed too."""
    server.configured().stage(MEMORY)
    server.ipmctl("delete", "-goal", "-socket", "1")
    monkeypatch.setattr(reading, "find_tool", bool)
    return server


def test_a_run_finishes_uneven_goals_or_does_not_reboot(uneven):
    refusal(uneven.run(layout({0: "appdirect", 1: "existing"}, 100)), "uneven-memory-mode", "goal-pending")
    assert uneven.reboots == 1
    assert is_converged(uneven.run(MEMORY))
    assert all(map(uneven.hardware.memory_mode_bytes, (0, 1)))


@pytest.mark.parametrize("ipmctl_works", [True, False])
def test_no_other_operation_reboots_or_erases_while_a_goal_is_pending(uneven, ipmctl_works):
    def codes(operation, effects):
        return [refused.code for refused in obstacles(reading.read(uneven.node(), False), operation, effects)]

    if not ipmctl_works:
        uneven.answers["-dimm"] = lambda completed: completed._replace(status=1)
    assert codes("acceptance", Effects(reboots=True)) == ["goal-pending"]
    assert codes("retire", Effects(destroys=(Loss("sanitize"),))) == ["goal-pending"]
    uneven.answers.clear()
    uneven.stage(layout("existing"))
    assert not codes("acceptance", Effects(reboots=True))
