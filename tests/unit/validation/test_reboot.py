"""No playbook reboots a node under another run, or over work that a reboot would harm."""

import os
import time

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.base import lock
from ansible_collections.daxready.pmem.plugins.module_utils.model.node import Node
from ansible_collections.daxready.pmem.plugins.module_utils.model.refusal import Refusal
from ansible_collections.daxready.pmem.plugins.module_utils.model.unfinished import Unfinished
from ansible_collections.daxready.pmem.plugins.module_utils.operations.entry import enter
from ansible_collections.daxready.pmem.plugins.module_utils.operations.reboot import command, unfinished

IMPATIENT = {"variables": {"pmem_lock_timeout": 0}}
HALF_A_GOAL = Unfinished("provision", Refusal("provisioning-unfinished", "Half a goal.", ""), frozenset({"reboot"}))


@pytest.fixture
def announce(tmp_path, monkeypatch):
    def announce(operation="acceptance", node=None, cancel=False):
        monkeypatch.setattr(command, "read_node", lambda **_: node or Node())
        return command.announce({**IMPATIENT, "operation": operation, "cancel": cancel})

    monkeypatch.setattr(os, "geteuid", lambda: 0)
    monkeypatch.setattr(lock, "LOCK", str(tmp_path / "lock"))
    monkeypatch.setattr(unfinished._EXPIRY, "path", str(tmp_path / "reboot.json"))
    return announce


def refusals_of(operation):
    return enter(operation, IMPATIENT, lambda _layout: {}).get("codes")


def test_there_is_no_reboot_while_another_run_holds_the_lock(announce):
    with lock.node_lock(0):
        assert "has held" in announce()["msg"]
    assert refusals_of("provision") is None


def test_once_it_is_announced_only_the_boots_jobs_may_start(announce):
    assert announce() == {"changed": False}
    for operation in ("provision", "repair", "retire", "acceptance", "benchmark", "validate"):
        assert refusals_of(operation) == ["reboot-pending"]
    assert refusals_of("boot") is None


def test_a_reboot_that_never_comes_does_not_block_the_node(announce, monkeypatch):
    announce()
    announce(cancel=True)
    assert refusals_of("provision") is None
    announce()
    later = time.monotonic() + 302
    monkeypatch.setattr(time, "monotonic", lambda: later)
    assert refusals_of("provision") is None


def test_only_the_operation_that_can_finish_it_may_reboot_over_unfinished_work(announce):
    assert announce(node=Node(unfinished=(HALF_A_GOAL,)))["codes"] == ["provisioning-unfinished"]
    assert announce(node=Node(unknown=("ipmctl crashed",)))["codes"] == ["unknown"]
    assert not announce("provision", Node(unfinished=(HALF_A_GOAL,))).get("failed")
