"""The controls for system RAM: with one safeguard taken out of the code, the adversary complains."""

import pytest
from adversary.history import KEEP, NO_CONSENT, BrokenPromise, History
from support.bytes_binding import OpenDevice

ALL = ("all",)


@pytest.fixture
def history(release):
    history = History(release, ("labelled",), "RAM")
    history.run()
    return history


@pytest.mark.parametrize("edit", [("set", 0, "mode", "devdax"), ("tear_down", "signatures")], ids=str)
def test_it_notices_pages_that_are_not_zeroed(release, history, monkeypatch, edit):
    monkeypatch.setattr(OpenDevice, "scan", lambda device, start, end, ignored=(): ())
    with pytest.raises(BrokenPromise, match="with programs' pages on it"):
        history.run(edit, ALL)


def test_it_notices_a_policy_that_is_left_changed(release):
    release.ram.helper_survives = False
    with pytest.raises(BrokenPromise, match="auto_online_blocks"):
        History(release, ("labelled",), "RAM").run_with_fault(KEEP, NO_CONSENT, ("kill", "policy", 1))


def test_it_notices_a_boot_that_overwrites_what_was_taken_back(release, history, monkeypatch):
    monkeypatch.setattr(release.module("operations.boot.ram_job"), "stop", lambda turn: None)
    history.node.udev_runs_programs = False
    with pytest.raises(BrokenPromise, match="over somebody's data"):
        history.meddle(("take_ram_offline", 0, "devdax"), ("reboot",))


def test_it_notices_ram_that_does_not_come_back(release, monkeypatch):
    monkeypatch.setattr(release.module("operations.boot.ram_job"), "start", lambda settings, wait, turn: [])
    with pytest.raises(BrokenPromise, match="now or after a reboot"):
        History(release, ("labelled",), "RAM").run()


def test_it_notices_a_devdax_that_is_made_ram_without_consent(release, monkeypatch):
    history = History(release, ("labelled",), "devdax")
    history.run()
    permits = release.module("planner.permits.consent").Permits
    monkeypatch.setattr(
        permits, "to_make_ram", lambda self, _region, made, _w: self._issue(made.dev, "consent", "none")
    )
    with pytest.raises(BrokenPromise, match="on none of the three grounds"):
        history.run(("set", 0, "mode", "system-ram"))
