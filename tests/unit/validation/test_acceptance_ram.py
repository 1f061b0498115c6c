"""System RAM and CXL regions across an acceptance test's reboot."""

import json

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.operations.acceptance import snapshot
from ansible_collections.daxready.pmem.plugins.module_utils.operations.acceptance.notes import NOTES, Notes, Trial
from ansible_collections.daxready.pmem.validation.pmem_validate.acceptance.steps import _as_findings
from ansible_collections.daxready.pmem.validation.pmem_validate.acceptance.survey import survey_of
from pictured_ram import CXL_REGION, DEVICE, RAM_NAMESPACE, cxl_facts, in_zones, ram_facts

RENUMBERED = cxl_facts(CXL_REGION._replace(dev="region0", dax="dax0.0"), DEVICE)
PLAIN_DEVDAX = ram_facts(DEVICE._replace(driver="device_dax", blocks=()), RAM_NAMESPACE._replace(system_ram=False))


@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [
        (ram_facts(), ram_facts(), None),
        (ram_facts(), PLAIN_DEVDAX, "ram-not-at-boot"),
        (ram_facts(), ram_facts(in_zones("Normal")), "ram-not-at-boot"),
        (ram_facts(), ram_facts(in_zones(None, "Movable")), "ram-not-at-boot"),
        (cxl_facts(), RENUMBERED, None),
        (cxl_facts(), cxl_facts(region=None), "cxl-not-at-boot"),
        (cxl_facts(), cxl_facts(CXL_REGION._replace(granularity=1024)), "cxl-not-at-boot"),
        (cxl_facts(), cxl_facts(CXL_REGION._replace(serials=(0x2002, 0x2001))), "cxl-not-at-boot"),
    ],
)
def test_what_comes_back_otherwise_after_a_reboot_fails(before, after, cause, tmp_path, monkeypatch):
    monkeypatch.setattr(NOTES, "path", str(tmp_path / "notes"))
    NOTES.write(Notes(Trial("boot", 0, False, {}, snapshot.take(survey_of(before, ())))))
    found = _as_findings(list(snapshot.compare(NOTES.read().trial.before, survey_of(after, ()))))
    assert [each.result.cause for each in found if each.target in ("tier0", "far")] == [cause]


def test_notes_from_before_ram_was_noted_still_open(tmp_path, monkeypatch):
    monkeypatch.setattr(NOTES, "path", str(tmp_path / "notes"))
    trial = ["boot", 0, False, {}, [[], [], {}], None]
    (tmp_path / "notes").write_text(json.dumps({"format": 1, "trial": trial, "scratch": []}))
    assert NOTES.read().trial.before.set_ups == []
