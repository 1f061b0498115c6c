"""Seeded properties of the planner and the performer, on generated nodes and layouts."""

import contextlib
import random

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.matching.audit import audit
from ansible_collections.daxready.pmem.plugins.module_utils.operations.export.describing import export_node
from ansible_collections.daxready.pmem.plugins.module_utils.planner.mounts import mount_actions
from ansible_collections.daxready.pmem.plugins.module_utils.planner.namespaces import actions
from support.machine import GIB, Killed

pytestmark = pytest.mark.slow

SEEDS = range(60)


def generate_entries(rng, most):
    entries = []
    for name in rng.sample(["a", "b", "c"], rng.randint(1, most)):
        entry = {"name": name, "mode": rng.choice(["fsdax", "fsdax", "devdax", "sector"])}
        choices = {"size": ["20%", "10.5%", "7GiB", "9000M"], "count": [2], "sockets": [[0]]} if most > 1 else {}
        choices.update(owner=["app", 7], permissions=["0750"])
        if entry["mode"] != "sector":
            choices.update(align=["4K", "2M", "2M", "1G"], map=["mem", "dev"])
        if entry["mode"] != "devdax":
            choices.update(filesystem=["xfs", "ext4", "none"])
        entry.update((key, rng.choice(values)) for key, values in choices.items() if rng.random() < 0.45)
        entries.append(entry)
    return entries


def generate(new_machine, seed):
    """A node with a past, and a new layout for it."""
    rng = random.Random(seed)
    labels = rng.choice(["present", "present", "present", "uninitialised", "unsupported"])
    ways = rng.choice([1, 2, 4, 6])
    machine = new_machine(*[{"size": 96 * GIB, "ways": ways, "labels": labels}] * rng.choice([1, 2]))
    most = 1 if labels == "unsupported" else 3
    past = rng.choice(["blank", "provisioned", "provisioned", "hand-made"])
    if past == "provisioned":
        machine.provision(namespaces=generate_entries(rng, most))
        for namespace in machine.read(machine.layout()).namespaces:
            machine.plant(namespace.dev)
    elif past == "hand-made":
        size = rng.choice([None, 48 * GIB]) if labels == "present" else None
        machine.by_hand(0, size, name=rng.choice(["", "theirs"]), filesystem="ext4", mount=rng.choice([None, "/old"]))
    return machine, rng, {"namespaces": generate_entries(rng, most)}


@pytest.fixture
def accepted(new_machine):
    """The generated cases that the planner accepts with consent; most must be."""
    cases = []
    for seed in SEEDS:
        machine, _, variables = generate(new_machine, seed)
        if not machine.plan(**variables, allow_destroy="all").refusals:
            cases.append(seed)
    assert len(cases) > len(SEEDS) * 0.6
    return cases


def test_applying_a_plan_leaves_nothing_to_do_and_every_size_is_one_that_ndctl_accepts(new_machine, accepted):
    for seed in accepted:
        machine, _, variables = generate(new_machine, seed)
        assert not machine.provision(**variables, allow_destroy="all"), seed
        for consent in ([], "all"):
            assert machine.plan(**variables, allow_destroy=consent)[:2] == ((), ()), seed
        layout = machine.layout(**variables)
        assert not any(expected.shortfalls for expected in audit(machine.read(layout), layout).expectations), seed


def test_nothing_is_destroyed_without_consent(new_machine):
    refused = 0
    for seed in SEEDS:
        machine, rng, variables = generate(new_machine, seed)
        planted, before = machine.planted(), machine.state()
        consent = rng.choice([[], ["elsewhere", "socket:7"]])
        if machine.provision(**variables, allow_destroy=consent):
            refused += 1
            assert machine.state() == before, seed
        machine.provision(**variables, allow_destroy=consent, teardown=True)
        assert machine.planted() == planted, seed
    assert refused > 10


def test_the_order_of_listing_makes_no_difference(new_machine):
    for seed in SEEDS:
        machine, rng, variables = generate(new_machine, seed)

        def planned(entries, machine=machine):
            plan = machine.plan(namespaces=entries, allow_destroy="all")
            return [step.action.describe() for step in plan.steps], sorted(r.code for r in plan.refusals)

        expected = planned(variables["namespaces"])
        machine.listing_order = lambda items, rng=rng: rng.sample(items, len(items))
        assert planned(variables["namespaces"][::-1]) == expected, seed


def test_exported_variables_change_no_storage(new_machine):
    harmless = (actions.RecordLayout, mount_actions.SetRule, mount_actions.EditFstab)
    for seed in SEEDS:
        machine, _, _ = generate(new_machine, seed)
        exported = export_node(machine.read(machine.layout(namespaces=[]))).variables
        plan = machine.plan(namespaces=exported["pmem_namespaces"], allow_destroy="all")
        assert not plan.refusals, seed
        assert all(isinstance(step.action, harmless) for step in plan.steps), seed


def finish_after_kill(build, variables, kill_at, reboot):
    machine = build()
    machine.operations, machine.kill_at = 0, kill_at
    with contextlib.suppress(Killed):
        machine.provision(**variables)
    operations, machine.kill_at = machine.operations, None
    if reboot:
        machine.reboot()
    assert not machine.provision(**variables), kill_at
    assert not machine.plan(**variables).steps, kill_at
    return machine.state(), operations


def test_any_prefix_of_a_generated_plan_is_resumed_to_the_same_end(new_machine, accepted):
    for seed in accepted:
        _, rng, variables = generate(new_machine, seed)
        variables["allow_destroy"] = "all"

        def build(seed=seed):
            return generate(new_machine, seed)[0]

        expected, operations = finish_after_kill(build, variables, None, False)
        for kill_at in rng.sample(range(1, operations + 1), min(2, operations)):
            assert finish_after_kill(build, variables, kill_at, rng.random() < 0.3)[0] == expected, (seed, kill_at)


FSDAX = [{"name": "data", "owner": "app"}]
DEVDAX = [{"name": "heap", "mode": "devdax", "count": 2}]
MIXED = [{"name": "log", "mode": "sector", "size": "25%", "filesystem": "ext4"}, *FSDAX]
OLD_NAMES = ["data0", "log0", "heap0_0", "heap0_1"]


@pytest.mark.parametrize("reboot", [False, True], ids=["killed", "power cut"])
@pytest.mark.parametrize(
    ("labels", "before", "variables"),
    [
        ("uninitialised", None, {"namespaces": MIXED}),
        ("unsupported", None, {"namespaces": FSDAX}),
        ("present", MIXED, {"namespaces": DEVDAX, "allow_destroy": OLD_NAMES}),
        ("present", DEVDAX, {"namespaces": FSDAX, "allow_destroy": OLD_NAMES}),
        ("present", FSDAX, {"namespaces": [{"name": "data", "size": "50%"}], "allow_destroy": "data0"}),
        ("present", FSDAX, {"namespaces": [{"name": "data", "filesystem": "ext4"}], "allow_destroy": "data0"}),
        ("present", FSDAX, {"namespaces": [{"name": "data", "mount": "/srv/new", "mount_options": "nodev"}]}),
        ("present", MIXED, {"namespaces": MIXED, "allow_destroy": OLD_NAMES, "teardown": True}),
        ("unsupported", FSDAX, {"namespaces": [{"name": "data", "mode": "devdax"}], "allow_destroy": "data0"}),
    ],
)
def test_a_run_killed_at_every_step_is_finished_by_the_next(new_machine, labels, before, variables, reboot):
    def build():
        machine = new_machine({"labels": labels})
        if before:
            machine.provision(namespaces=before)
            for namespace in machine.read(machine.layout()).namespaces:
                machine.plant(namespace.dev)
        return machine

    expected, operations = finish_after_kill(build, variables, None, False)
    assert operations > 5
    for kill_at in range(1, operations + 1):
        assert finish_after_kill(build, variables, kill_at, reboot)[0] == expected, kill_at
