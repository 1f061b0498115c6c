"""Which step the module pmem_acceptance asks the validator for, given the consent."""

import os

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.base import lock
from ansible_collections.daxready.pmem.plugins.module_utils.base.files import BOOT_ID, read_attribute
from ansible_collections.daxready.pmem.plugins.module_utils.operations.acceptance import command as acceptance
from ansible_collections.daxready.pmem.plugins.module_utils.operations.acceptance.notes import (
    NOTES,
    Notes,
    Snapshot,
    Trial,
)


@pytest.fixture
def take_step(tmp_path, monkeypatch):
    def take(variables, state=None, check_mode=False, **parameters):
        asked = []

        def ask(step, _):
            asked.append(step)
            return {"state": state or "stored", "changed": True, "messages": [], "refusals": []}

        if state:
            NOTES.write(Notes(Trial("boot", 0, False, {}, Snapshot([], [], {}))))
        monkeypatch.setattr(acceptance, "_ask_validator", ask)
        usual = {"variables": variables, "discard": False, "controller_boot_id": "x"}
        return acceptance.take_step({**usual, **parameters}, check_mode).get("outcome"), asked

    monkeypatch.setattr(os, "geteuid", lambda: 0)
    monkeypatch.setattr(NOTES, "path", str(tmp_path / "notes"))
    monkeypatch.setattr(lock, "LOCK", str(tmp_path / "lock"))
    monkeypatch.setattr(acceptance.installing, "install", acceptance.installing.Installation)
    return take


@pytest.mark.parametrize(
    ("variables", "state", "expected"),
    [
        ({}, None, ("refused", [])),
        ({"pmem_allow_reboot": "no"}, "stored", ("refused", ["status"])),
        ({"pmem_allow_reboot": False}, "rebooted", (None, ["status"])),
        ({"pmem_allow_reboot": True}, None, (None, ["store"])),
        ({"pmem_allow_reboot": "Deferred"}, None, (None, ["store-deferred"])),
        ({"pmem_allow_reboot": "maybe"}, None, ("refused", [])),
        ({"pmem_allow_reboot": True, "pmem_reboot_batch": 0}, None, ("refused", [])),
        ({"pmem_allow_reboot": True, "pmem_validate_passive": "yes"}, None, ("refused", [])),
    ],
)
def test_only_consent_begins_a_test(take_step, variables, state, expected):
    assert take_step(variables, state) == expected


def test_the_controller_is_left_to_the_operator_to_reboot(take_step):
    _, asked = take_step({"pmem_allow_reboot": True}, controller_boot_id=read_attribute(BOOT_ID))
    assert asked == ["store-deferred"]


def test_check_mode_refuses_as_a_real_run_would_and_stores_nothing(take_step):
    assert take_step({}, check_mode=True) == ("refused", [])
    assert take_step({"pmem_allow_reboot": True}, check_mode=True) == (None, [])
