"""Starting a scrub, and waiting for one that takes many calls."""

import pytest
from ansible_collections.daxready.pmem.plugins.action.pmem_repair import ActionModule
from ansible_collections.daxready.pmem.plugins.module_utils.adapters.nvdimm import scrub, sysfs


@pytest.mark.parametrize(("state", "commands"), [("3", [["ndctl", "start-scrub", "ndbus1"]]), ("3+", [])])
def test_a_running_scrub_is_joined_and_a_bus_without_one_is_passed_over(monkeypatch, tmp_path, state, commands):
    for bus in ("ndbus0", "ndbus1"):
        (tmp_path / bus / "nfit").mkdir(parents=True)
    (tmp_path / "ndbus1/nfit/scrub").write_text(f"{state}\n")
    run = []
    monkeypatch.setattr(sysfs, "DEVICES", str(tmp_path))
    monkeypatch.setattr(scrub, "run", run.append)
    for bus in scrub.capable_buses():
        scrub.start(bus)
    assert run == commands


def waited(timeout):
    running = {"progress": {"activity": "The scrub is still running", "done": 0, "total": 0}}
    answers = iter([running, running, {"scrubbing": False}])
    action = ActionModule.__new__(ActionModule)
    action.call_once = lambda *arguments: next(answers)
    return action.call("pmem_repair", {"step": "wait", "scrub_timeout": timeout}, {"inventory_hostname": "n7"})


def test_the_wait_goes_on_until_the_scrub_ends_or_its_time_is_up():
    assert waited(3600) == {"scrubbing": False}
    assert "raise pmem_scrub_timeout" in waited(0)["msg"]
