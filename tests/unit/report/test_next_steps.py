"""Each reason to leave the play early has a row, a count and a next step."""

import pytest
from ansible_collections.daxready.pmem.plugins.plugin_utils.report import next_steps
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.outcomes.fleet import Fleet
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.outcomes.from_facts import judge_fleet

from benchmarks.generated_nodes import TIME, facts, refusal


def rows(hosts):
    return [(group.cause.title, len(group.hosts), group.remedy) for group in Fleet(judge_fleet(hosts), TIME).groups]


def test_nodes_with_locked_modules_are_not_advised_to_destroy():
    hosts = {"mode": refusal("needs-consent")} | {f"n{number}": refusal("locked") for number in range(4)}
    locked, mode = rows(hosts)
    assert (locked[:2], mode[:2]) == (("refused: locked", 4), ("refused: needs-consent", 1))
    assert "pmem_allow_destroy" in mode[2]
    assert "pmem_allow_destroy" not in locked[2]


def test_a_node_counts_once_under_each_of_its_codes():
    assert [row[:2] for row in rows({"n": refusal("in-use", "locked", "in-use")})] == [
        ("refused: in-use", 1),
        ("refused: locked", 1),
    ]


@pytest.mark.parametrize(
    ("refusals", "title"),
    [([{"code": "from-later", "message": "m"}], "refused: from-later"), (None, "refused"), ("junk", "refused")],
)
def test_a_refusal_with_an_unknown_code_or_none_has_a_row(refusals, title):
    failure = {"state": "refused", "message": "m", "refusals": refusals}
    assert rows({"n": {"pmem_failure": failure}}) == [(title, 1, next_steps.OF_OTHER_REFUSAL)]


def test_errors_are_told_apart_by_their_kind_and_task():
    def failed(task):
        return {"pmem_failure": {"state": "error", "message": "m", "task": task}}

    unexplained = facts("n")
    unexplained["pmem_certificate"]["verdict"] = "failed"
    hosts = {"a": failed("Install"), "b": failed("Install"), "c": failed("Mount"), "silent": {}}
    found = rows(hosts | {"junk": {"pmem_certificate": "junk"}, "unexplained": unexplained})
    assert [row[:2] for row in found] == [
        ("error: Install", 2),
        ("error: Mount", 1),
        ("error: no-result", 1),
        ("error: unexplained-verdict", 1),
        ("error: unreadable-certificate", 1),
    ]
    assert {row[2] for row in found} == set(next_steps.OF_ERROR.values())
