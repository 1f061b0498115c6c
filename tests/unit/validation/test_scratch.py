"""Which words may select a namespace to overwrite, and when a scratch write is let through."""

import fcntl
import json
import os

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.base import lock
from ansible_collections.daxready.pmem.plugins.module_utils.base.errors import NodeError
from ansible_collections.daxready.pmem.plugins.module_utils.matching.targets import lasting_name, to_overwrite
from ansible_collections.daxready.pmem.plugins.module_utils.model.node import DeviceRule
from ansible_collections.daxready.pmem.plugins.module_utils.model.record import Record
from ansible_collections.daxready.pmem.plugins.module_utils.model.refusal import Refusal, Refused
from ansible_collections.daxready.pmem.plugins.module_utils.model.unfinished import Unfinished
from ansible_collections.daxready.pmem.plugins.module_utils.operations import scratch
from ansible_collections.daxready.pmem.validation.pmem_bench import workspaces
from ansible_collections.daxready.pmem.validation.pmem_validate import probe, run, targets
from ansible_collections.daxready.pmem.validation.pmem_validate.options import Options
from pictured_gate import show_to_gate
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
    with pytest.raises(Refused, match="list data0 instead"):
        workspaces.find_workspaces(FACTS.node, [word])


def test_a_namespace_without_a_name_or_a_uuid_goes_by_its_modules():
    bare = unmounted()._replace(name="", label_uuid=None, mode="raw")
    node = facts(namespace=bare, region=REGION._replace(origin="8089-a2-0001@0x0")).node
    assert to_overwrite(lasting_name(bare, node), node, "It") == bare


@pytest.mark.parametrize(
    ("words", "now", "said"),
    [
        ([], {}, "no permit"),
        ([DEVDAX.device], {}, "no permit"),
        (["data0"], {"users": ("process 7",)}, "in use by process 7"),
        (["data0"], {"label_uuid": "another"}, "changed by someone else"),
    ],
)
def test_the_gate_looks_again_right_before_the_write(monkeypatch, words, now, said):
    show_to_gate(monkeypatch, lambda namespace: namespace._replace(**now))
    with pytest.raises(NodeError, match=said):
        scratch.admit(FACTS.node, "benchmark", [DEVDAX], words)


@pytest.mark.parametrize("namespace", [DEVDAX, NAMESPACE], ids=["device", "files"])
def test_unfinished_work_keeps_scratch_away_from_its_namespace_alone(monkeypatch, namespace):
    show_to_gate(monkeypatch)
    work = Unfinished("provision", Refusal("provisioning-unfinished", "Half made.", ""), frozenset({"scratch"}))
    for dev, is_refused in ((namespace.dev, True), ("namespace7.7", False)):
        node = facts(namespace=namespace, node={"unfinished": (work._replace(namespace=dev),)}).node
        try:
            scratch.admit(node, "validate", [namespace], ["data0"])
            assert not is_refused
        except Refused as error:
            assert is_refused and error.refusals == (work.refusal,)


@pytest.mark.parametrize(
    ("options", "is_taken", "expected"),
    [
        ({"scratch": ("data0",)}, False, ("pass", None)),
        ({"scratch": ("data0",)}, True, ("error", "no-lock")),
        ({"passive": True, "timeout": 600}, True, ("skip", "passive")),
    ],
)
def test_the_validator_writes_only_under_the_lock(monkeypatch, tmp_path, options, is_taken, expected):
    def measure(*_question):
        with open(lock.LOCK) as other, pytest.raises(BlockingIOError):
            fcntl.flock(other, fcntl.LOCK_EX | fcntl.LOCK_NB)
        assert not is_taken
        return {"map_sync": True, "sse2": True}

    show_to_gate(monkeypatch)
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    monkeypatch.setattr(lock, "LOCK", str(tmp_path / "lock"))
    monkeypatch.setattr(run, "gather", lambda _options: FACTS)
    monkeypatch.setattr(probe, "measure", measure)
    chosen = Options(only=("nt-store",), format="json", output=str(tmp_path / "out"), **{"timeout": 1, **options})
    with open(lock.LOCK, "w") as other_run:
        fcntl.flock(other_run, fcntl.LOCK_EX if is_taken else fcntl.LOCK_UN)
        run.run(chosen)
    (check,) = json.loads((tmp_path / "out").read_text())["checks"]
    assert (check["status"], check["cause"]) == expected


def test_a_devdax_that_is_half_zeroed_is_refused_by_that_work_and_not_by_its_mode():
    refusal = Refusal("provisioning-unfinished", "Half zeroed.", "Run teardown.yml.")
    work = Unfinished("provision", refusal, frozenset({"scratch"}), DEVDAX.dev)
    with pytest.raises(Refused) as raised:
        scratch.devdax_named("data0", facts(namespace=DEVDAX._replace(mode="raw"), node={"unfinished": (work,)}).node)
    assert raised.value.refusals == (refusal,)
