"""Which words may select a namespace to overwrite, and when a scratch write is let through."""

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.matching.targets import lasting_name, to_overwrite
from ansible_collections.daxready.pmem.plugins.module_utils.model.node import DeviceRule
from ansible_collections.daxready.pmem.plugins.module_utils.model.record import Record
from ansible_collections.daxready.pmem.plugins.module_utils.model.refusal import Refused
from ansible_collections.daxready.pmem.plugins.module_utils.operations import scratch
from ansible_collections.daxready.pmem.validation.pmem_bench import workspaces
from ansible_collections.daxready.pmem.validation.pmem_validate import targets
from pictured_node import NAMESPACE, REGION, UUID, facts, unmounted

INFO_UUID = "aaaaaaaa-2222-3333-4444-555555555555"
DEVDAX = NAMESPACE._replace(mode="devdax", device="/dev/dax9.9", volumes=(), info_uuid=INFO_UUID)
FACTS = facts(
    namespace=DEVDAX,
    node={
        "links": {"linked": DEVDAX.device, "by-hand": DEVDAX.device},
        "rules": (DeviceRule("linked", "dax", INFO_UUID),),
        "record": Record(adopted={"adopted": UUID}),
    },
)


@pytest.mark.parametrize(
    "word", ["data0", UUID, INFO_UUID.upper(), "adopted", "linked", "/dev/daxready/linked", "/dev/daxready//linked"]
)
def test_scratch_is_a_name_a_uuid_or_a_link_of_daxreadys(word):
    assert scratch.devdax_named(word, FACTS.node) == DEVDAX
    assert targets.is_scratch(targets.Target(DEVDAX), FACTS, [word])


@pytest.mark.parametrize("word", [DEVDAX.device, "/dev/../dev/dax9.9", "dax9.9", "namespace0.0", "by-hand", "{}/link"])
def test_a_device_number_selects_nothing_to_overwrite_and_the_refusal_gives_the_name(word, tmp_path):
    (tmp_path / "link").symlink_to(DEVDAX.device)
    word = word.format(tmp_path)
    with pytest.raises(Refused, match="list data0 instead") as raised:
        scratch.devdax_named(word, FACTS.node)
    assert raised.value.refusals[0].code == "device-number"
    assert not targets.is_scratch(targets.Target(DEVDAX), FACTS, [word])
    with pytest.raises(workspaces.Refused, match="list data0 instead"):
        workspaces.find_workspaces(FACTS.node, [word])


def test_a_namespace_without_a_name_or_a_uuid_goes_by_its_modules():
    bare = unmounted()._replace(name="", label_uuid=None, mode="raw")
    node = facts(namespace=bare, region=REGION._replace(origin="8089-a2-0001@0x0")).node
    assert to_overwrite(lasting_name(bare, node), node, "It") == bare
