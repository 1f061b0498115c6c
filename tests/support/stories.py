"""What the tests that tell one story each have in common."""

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.base.errors import NodeError
from support.machine import Killed

UNSAMPLED = (5 << 20) + 12345  # an offset at which no sample falls
DEFAULT = {"name": "data", "mount": "/mnt/pmem{index}"}  # the default layout, for a node that has had another


def refusal(machine, code, **variables):
    """Checks that the run is refused for one reason and changes nothing, and returns the message."""
    before = machine.fingerprint()
    refusals = machine.provision(**variables)
    assert machine.fingerprint() == before
    return told(refusals, code)


def told(refusals, code):
    """Checks that there is one reason, and returns the message."""
    assert {r.code for r in refusals} == {code}
    assert all(r.found and r.remedy is not None for r in refusals)
    return whole(" ".join(map(str, refusals)))


def whole(message):
    """Checks that no part of a message is missing."""
    assert message and "None" not in message
    return message


def mounted(machine):
    return {mount.path: machine.namespace(mount.source).name for mount in machine.mounts}


def killed_in(machine, tool, nth, **variables):
    """Runs, and dies at the tool's nth moment."""
    tick = machine.tick

    def tick_or_die(running):
        if running == tool and machine.tools_run.count(tool) + 1 == nth:
            machine.kill_at = 0
        tick(running)

    machine.clear_faults()
    machine.tick = tick_or_die
    with pytest.raises(Killed):
        machine.provision(**variables)
    del machine.tick
    machine.clear_faults()


def failed_in(machine, tool, **variables):
    """Runs with a broken tool, and returns the message."""
    machine.broken_tool = tool
    with pytest.raises(NodeError) as failure:
        machine.provision(**variables)
    machine.clear_faults()
    return whole(str(failure.value))


def after(machine, words, meddle):
    """Has something happen once, right after the step with these words."""

    def after_step(step):
        if words in step:
            machine.after_step = lambda step: None
            meddle()

    machine.after_step = after_step


def calls_of(monkeypatch, module, name, instead=None):
    """A list that gets the arguments of each call of a function."""
    function, calls = instead or getattr(module, name), []

    def noted(*arguments):
        calls.append(arguments)
        return function(*arguments)

    monkeypatch.setattr(module, name, noted)
    return calls
