"""Goals within the plan of a whole node, on interleaved modules, which no guest has."""

from ansible_collections.daxready.pmem.plugins.module_utils.layout.variables import parse
from ansible_collections.daxready.pmem.plugins.module_utils.model.node import Namespace
from ansible_collections.daxready.pmem.plugins.module_utils.planner.node_plan import make_plan
from ansible_collections.daxready.pmem.plugins.module_utils.regions.backends import PLANNERS


def whole_plan(server, **variables):
    return make_plan(server.node(), parse({"pmem_allow_reboot": True, **variables}), PLANNERS)


def sentences(plan, stage):
    assert not plan.refusals
    return [step.action.describe() for step in plan.of_stage(stage)]


def test_namespaces_are_estimated_on_the_regions_to_come(server):
    server.configured("MemoryMode=100")
    plan = whole_plan(server, pmem_region_mode={0: "appdirect", 1: "appdirect_not_interleaved"})
    created = sentences(plan, "namespaces")
    assert [("756 GiB" in step, "126 GiB" in step) for step in created] == [(True, False)] + [(False, True)] * 6
    assert all(step.estimated for step in plan.of_stage("namespaces"))


def test_a_goal_comes_after_the_removal_of_what_it_would_wipe_and_needs_consent(server):
    def filled(region):
        name = f"app{region.dev[-1]}"
        held = Namespace(f"namespace{region.dev[-1]}.0", "devdax", region.size, region.size, name, f"uuid-{name}")
        return region._replace(available=0, namespaces=(held._replace(start=0, device=f"/dev/dax{name}"),))

    server.configured().edit_region = filled
    change = {"pmem_region_mode": "appdirect", "pmem_memory_percent": {1: 50}, "pmem_namespaces": []}
    (refusal,) = whole_plan(server, **change).refusals
    assert "app0" in refusal.found  # region0 is on socket 1
    *_, removal, goal = sentences(whole_plan(server, **change, pmem_allow_destroy="app0"), "regions")
    assert "DESTROY namespace app0" in removal
    assert "goal for socket 1" in goal
