"""One node's certificate, however wrong, costs no other node its report."""

import copy
import json

import pytest
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.files import write_report
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.history.history_file import load
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.outcomes.fleet import Fleet
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.outcomes.from_facts import judge_fleet

from benchmarks.generated_nodes import TIME, facts

JUNK = [None, "<u>", -1, 10**400, float("nan"), ["x"], {"x": {}}]


def places(value, path=()):
    """Every field, and those of each list's first item."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield (*path, key)
            yield from places(inner, (*path, key))
    elif value and isinstance(value, list):
        yield (*path, 0)
        yield from places(value[0], (*path, 0))


def spoiled(own, path, junk):
    own = inner = copy.deepcopy(own)
    for step in path[:-1]:
        inner = inner[step]
    inner[path[-1]] = junk
    return own


@pytest.mark.parametrize("field", ["topology", "memory", "cpu", "options", "versions"])
@pytest.mark.parametrize("junk", ["text", ["x"], None])
def test_a_part_that_is_no_mapping_makes_that_node_an_error(tmp_path, field, junk):
    hosts = {"odd": spoiled(facts("odd"), ("pmem_certificate", field), junk), "good": facts("good")}
    write_report(Fleet(judge_fleet(hosts), TIME), tmp_path)
    verdicts = [json.loads((tmp_path / f"{host}.json").read_text())["verdict"] for host in hosts]
    assert verdicts == ["error", "certified"]
    assert "1 of 2 nodes needs attention" in (tmp_path / "index.html").read_text()


def test_junk_in_any_field_leaves_a_report_and_a_history(tmp_path):
    own = facts("n", sockets=1) | {"pmem_benchmark": None}
    certificate = own["pmem_certificate"]
    del certificate["checks"][1:], certificate["topology"]["modules"][1:]
    certificate["options"]["thresholds"] = {"life_used_percent": 95}
    hosts = {repr((path, junk))[:150]: spoiled(own, path, junk) for path in places(own) for junk in JUNK}
    for each in (dict.fromkeys(hosts, own), hosts):
        write_report(Fleet(judge_fleet(each), TIME), tmp_path)
    history = load(tmp_path)
    assert (len(history.runs), len(history.nodes), history.notices) == (2, len(hosts), [])
    assert "<u>" not in (tmp_path / "index.html").read_text()
