from pathlib import Path

from support.stories import refusal

RUNBOOK = "docs/moving-data.md"


def test_only_the_refusal_to_resize_points_to_the_runbook(in_service):
    def told(**change):
        return refusal(in_service, "needs-consent", namespaces=[{"name": "data", **change}])

    assert RUNBOOK in told(size="32G")
    assert RUNBOOK not in told(mode="devdax")
    assert (Path(__file__).parents[3] / RUNBOOK).exists()
