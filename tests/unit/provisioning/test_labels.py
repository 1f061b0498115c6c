"""Which regions get labels, and what that would discard."""

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.planner.effects import losses_on
from ansible_collections.daxready.pmem.plugins.module_utils.planner.namespaces.actions import (
    EnableRegion,
    InitialiseLabels,
)
from ansible_collections.daxready.pmem.plugins.module_utils.planner.namespaces.labels import plan_labels
from support.pictures import REGION, UNNAMED, bound, draft_of, holding, pictured
from support.stories import killed_in, mounted, told


def new_region(number, *modules, **fields):
    raw = UNNAMED._replace(dev=f"namespace{number}.0", mode="raw")
    region = REGION._replace(dev=f"region{number}", iset_id=number + 1, modules=modules, labels="uninitialised")
    return region._replace(**{"namespaces": (raw,), **fields})


def planned(regions, asking, kept=(), **record):
    draft = draft_of(pictured(regions=regions, **record))
    labelled = plan_labels(draft, {region.dev for region in asking}, kept)
    groups = [step.action.regions for step in draft.steps if isinstance(step.action, InitialiseLabels)]
    assert labelled == {region.dev for group in groups for region in group}
    assert all(step.stage == "namespaces" for step in draft.steps)
    return draft


def actions(draft):
    return [step.action for step in draft.steps]


def test_labels_go_once_to_all_regions_that_are_linked_by_modules_and_to_no_other():
    chain = (new_region(0, "a"), new_region(1, "a", "b"), new_region(2, "b", "c"), new_region(3, "c"))
    idle, apart, bare = new_region(4, "d"), new_region(5, "e"), new_region(6)
    draft = planned((*chain, idle, apart, bare), asking=(chain[0], chain[1], apart, bare))
    assert actions(draft) == [InitialiseLabels(group) for group in (chain, (apart,), (bare,))]
    assert draft.removed == {f"namespace{number}.0" for number in (0, 1, 2, 3, 5, 6)}
    assert [len(step.permits) for step in draft.steps] == [4, 1, 1]


def test_labels_lose_nothing_in_a_region_that_has_some():
    assert not losses_on(REGION)


def test_an_empty_region_that_has_labels_gets_no_new_ones():
    region = new_region(0, "a", labels="present", namespaces=())
    assert not planned((region,), asking=(region,)).steps


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"labels": "present", "namespaces": ()}, [InitialiseLabels]),
        ({"labels": "present", "namespaces": (), "enabled": False}, [EnableRegion, InitialiseLabels]),
        ({"labels": "present"}, []),
        ({"namespaces": (), "enabled": False}, [EnableRegion]),
    ],
)
def test_an_interrupted_labelling_is_finished_only_while_no_namespace_stands_on_it(fields, expected):
    region = new_region(0, "a", **fields)
    assert list(map(type, actions(planned((region,), asking=(), formatting=(region.key,))))) == expected


def test_a_region_that_somebody_else_disabled_stays_so():
    assert not planned((new_region(0, "a", enabled=False),), asking=()).steps


def test_only_a_kept_namespace_on_the_same_modules_stands_in_the_way():
    regions = (new_region(0, "a"), new_region(1, "a"), new_region(2, "b"))
    near, far = (bound(name, regions[number].namespaces[0]) for name, number in (("near", 1), ("far", 2)))
    assert not planned(regions, regions[:1], [far]).refusals
    draft = planned(regions, regions[:1], [far, near])
    assert "destroy near" in told(draft.refusals, "shared-modules")
    assert draft.removed == {"namespace0.0", "namespace1.0"}


def test_data_is_not_refused_again_once_its_removal_is_planned():
    region = new_region(0, "a", namespaces=(holding(UNNAMED, written_samples=(0,)),))
    assert "labels are written to region0" in told(planned((region,), (region,)).refusals, "needs-consent")
    draft = draft_of(pictured(regions=(region,)))
    draft.removed.add(UNNAMED.dev)
    plan_labels(draft, {region.dev}, ())
    assert not draft.refusals


@pytest.mark.parametrize("nth", [2, 4])
def test_a_labelling_that_is_killed_with_the_region_disabled_is_finished_by_the_next_run(new_machine, nth):
    machine = new_machine({"labels": "uninitialised"})
    killed_in(machine, "ndctl", nth)
    assert not machine.banks[0].picture.enabled
    assert not machine.provision()
    assert mounted(machine) == {"/mnt/pmem0": "data0"}
