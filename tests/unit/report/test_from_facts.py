import jsonschema
import pytest
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.outcomes.from_facts import judge_fleet
from benchmark_results import generated

from benchmarks.generated_nodes import TIME, facts
from tests.unit.report.test_outcome import SCHEMA


def outcomes(**slow_host):
    hosts = {f"n{seed}": facts(f"n{seed}") | {"pmem_benchmark": generated(seed, chosen=["media"])} for seed in range(3)}
    hosts["slow"] = facts("slow") | {"pmem_benchmark": generated(9, (1, 0.5), chosen=["media"])} | slow_host
    return {outcome.host: outcome for outcome in judge_fleet(hosts)}


def test_a_slow_node_loses_its_certificate():
    judged = outcomes()
    assert [host for host, outcome in judged.items() if outcome.fails_the_play] == ["slow"]
    assert judged["slow"].reason.startswith("performance node: Slow")
    assert judged["slow"].document(TIME)["verdict"] == "failed"
    jsonschema.validate(judged["slow"].document(TIME), SCHEMA)


@pytest.mark.parametrize(
    ("waive", "verdict"),
    [
        (["performance"], "certified"),
        ("numa, Performance", "certified"),
        (["numa"], "failed"),
        ("site-performance", "failed"),
    ],
)
def test_only_its_own_waiver_excuses_it(waive, verdict):
    slow = outcomes(__pmem_report_waive=waive)["slow"]
    assert (slow.verdict, slow.document(TIME)["checks"][-1]["waived"]) == (verdict, verdict == "certified")


def test_results_that_cannot_be_judged_cannot_be_waived():
    assert outcomes(pmem_benchmark={"format": 0}, __pmem_report_waive=["performance"])["slow"].verdict == "incomplete"
