import json
import os
from xml.etree import ElementTree

import pytest
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.files import file_stem, write_report
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.outcomes.fleet import Fleet
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.outcomes.from_facts import judge_fleet
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.outcomes.hardware import marks, region_bars
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.summary import summarise

from benchmarks.generated_nodes import GIB, TIME, certificate, facts

ODD_NAMES = [
    "../up",
    "a/b",
    "a%2Fb",
    ".",
    "..",
    ".hidden",
    "n.erasure",
    "x" * 300,
    "x" * 301,
    "é" * 99,
    "\0\x1b[2J\n",
    "\udcff",
    "<&\"'>",
]


def fleet_of(**troubles):
    return Fleet(judge_fleet({host: facts(host, *own) for host, own in troubles.items()}), TIME)


def test_an_ordinary_name_is_its_file_name():
    assert file_stem("db-01_a.example.invalid") == "db-01_a.example.invalid"


@pytest.mark.parametrize("record", ["erasure", "damage"])
def test_no_hosts_file_is_another_hosts_record(record):
    assert file_stem(f"n.{record}") != f"{file_stem('n')}.{record}"


def test_any_name_gets_one_file_of_its_own_and_stays_text(tmp_path):
    fleet = fleet_of(**{name: ["not-dax"] for name in ODD_NAMES})
    write_report(fleet, tmp_path / "reports")
    assert os.listdir(tmp_path) == ["reports"]
    documents = [json.loads(path.read_text()) for path in tmp_path.glob("reports/[!.]*.json")]
    assert sorted(document["host"] for document in documents) == sorted(ODD_NAMES)
    suites = {suite.get("name") for suite in ElementTree.parse(tmp_path / "reports/junit.xml").getroot()}
    assert suites == {*ODD_NAMES} - {"\0\x1b[2J\n", "\udcff"} | {r"\x00\x1b[2J\n", r"\udcff"}
    assert all(line.isprintable() for line in summarise(fleet))


def test_a_nodes_file_is_its_certificate_with_a_line_for_each_check(tmp_path):
    own = facts("n")
    checks = own["pmem_certificate"]["checks"]
    checks[0].update(summary='}, {"id": "x"}, {')
    write_report(Fleet(judge_fleet({"n": own}), TIME), tmp_path)
    text = (tmp_path / "n.json").read_text()
    assert json.loads(text) == own["pmem_certificate"]
    assert text.count('\n    {"id": ') == len(checks)


def test_junit_tells_each_state_apart(tmp_path):
    states = ("not-dax", "no-space", "dirty-shutdown", "unreachable", "refused", "reboot-required")
    write_report(fleet_of(**{state: [state] for state in states}), tmp_path)
    root = ElementTree.parse(tmp_path / "junit.xml").getroot()
    counts = {suite.get("name"): [int(suite.get(key)) for key in ("failures", "errors", "skipped")] for suite in root}
    assert counts == {
        "not-dax": [1, 0, 0],
        "no-space": [0, 1, 0],
        "dirty-shutdown": [0, 0, 0],
        "unreachable": [0, 1, 0],
        "refused": [1, 0, 0],
        "reboot-required": [0, 0, 1],
    }
    assert root.get("tests") == str(3 + 3 * len(certificate("n")["checks"]))
    assert "Remedy: Run `umount" in root.find("*[@name='not-dax']//failure").text


def test_a_reader_of_the_old_file_never_sees_a_part_of_the_new(tmp_path):
    write_report(fleet_of(n=[]), tmp_path)
    with (tmp_path / "n.json").open() as reader:
        write_report(fleet_of(n=["unreachable"]), tmp_path)
        assert json.load(reader)["verdict"] == "certified"
    assert json.loads((tmp_path / "n.json").read_text())["verdict"] == "unreachable"


def test_a_report_that_fails_half_way_leaves_no_old_page_and_no_draft(tmp_path):
    write_report(fleet_of(n=[]), tmp_path)
    (tmp_path / "blocked.json").mkdir()
    with pytest.raises(OSError, match="not a regular file"):
        write_report(fleet_of(n=["not-dax"], blocked=[]), tmp_path)
    assert sorted(os.listdir(tmp_path)) == ["blocked.json", "history.json.gz", "history.spare.json.gz", "n.json"]
    assert json.loads((tmp_path / "n.json").read_text())["verdict"] == "failed"


def test_capacity_that_no_namespace_accounts_for_is_drawn():
    given = certificate("n")
    first, second = given["topology"]["regions"]
    del first["namespaces"][1]
    second.update(size=378 * GIB, available=378 * GIB, namespaces=[], socket=None)
    bars = region_bars(given)
    assert [(part.name, part.percent) for part in bars[0].parts] == [
        ("data0", 50),
        ("unaccounted", 33.33),
        ("free", 16.67),
    ]
    assert (bars[1].percent, bars[1].description) == (50, "378 GiB, unknown socket, 6 DIMMs")


@pytest.mark.parametrize(
    ("memory", "labels"),
    [("real", []), ("emulated", ["emulated"]), ("volatile", ["not persistent"]), ("new-kind", ["unknown memory"])],
)
def test_only_real_memory_goes_unmarked(memory, labels):
    assert [mark.label for mark in marks(certificate("n", memory=memory))] == labels


def test_a_limited_validation_and_a_waiver_are_marked():
    given = certificate("n")
    given["options"]["passive"] = given["checks"][0]["waived"] = True
    assert [mark.label for mark in marks(given)] == ["partly checked", "waiver"]
