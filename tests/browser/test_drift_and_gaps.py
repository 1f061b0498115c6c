"""The page of a drift run, and of a certified node with a filesystem that wasn't measured."""

from ansible_collections.daxready.pmem.plugins.plugin_utils.report.outcomes.fleet import Fleet
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.outcomes.outcome import drift_outcome

from benchmarks.generated_nodes import TIME, facts

STEPS = [f"mount data{number} at /mnt/<i>{number}" for number in range(7)]


def drift_report(**steps):
    outcomes = [drift_outcome(host, None, {"steps": own}) for host, own in steps.items()]
    return Fleet(outcomes, TIME, is_drift_report=True)


def test_it_opens_on_the_steps_of_the_node_that_drifted(chromium, publish_fleet):
    chromium.open(publish_fleet(drift_report(same=[], moved=STEPS)))
    assert chromium.texts("h1") == ["1 of 2 nodes needs attention"]
    assert chromium.texts("#node-moved .steps li") == STEPS
    assert chromium.texts("#node-same .details") == []


def test_a_fleet_without_drift_is_not_called_certified(chromium, publish_fleet):
    chromium.open(publish_fleet(drift_report(one=[], two=[])))
    assert chromium.texts("h1") == ["None of 2 nodes has drifted"]
    assert "certified" not in chromium.texts("body")[0]


def test_an_unmeasured_filesystem_shows_without_opening_its_node(chromium, publish):
    hosts = {"whole": facts("whole"), "partly": facts("partly")}
    hosts["partly"]["pmem_certificate"]["unmeasured"] = [{"mount": "/srv", "device": "/dev/dm-3", "reason": "why"}]
    chromium.open(publish(hosts))
    assert chromium.texts("#causes .example") == ["/srv (/dev/dm-3) was not measured: why"]
    assert chromium.texts(".node .mark") == chromium.texts("#node-partly .mark") == ["unmeasured"]
