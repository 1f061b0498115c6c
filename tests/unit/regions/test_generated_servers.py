"""Over generated servers and layouts: a plan is refused before any change, or it comes true and the next is empty.

What came true is read from ipmctl's text output after the boot, with none of daxready's parsers or arithmetic.
DAXREADY_SERVERS is how many servers to try, and DAXREADY_SEED the first one's seed.
"""

import os
import random
import re
import tempfile
from collections import Counter
from pathlib import Path

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.planner.namespaces.actions import Create
from ansible_collections.daxready.pmem.plugins.module_utils.regions.health import region_shortfalls
from optane_server import APART, GIB, Server, is_converged, layout, writes

from lab.optane.host import VERSIONS

pytestmark = pytest.mark.slow

FIRST_SEED = int(os.environ.get("DAXREADY_SEED", "0"))
SERVERS = int(os.environ.get("DAXREADY_SERVERS", "36"))
SIZES = (128, 256, 512)


def some_socket(dice, slots):
    size, kind = dice.choice(SIZES), dice.choice(["full", "any slots", "any slots", "mixed sizes"])
    filled = dice.sample(range(slots), slots if kind == "full" else dice.randint(1, slots))
    return [(dice.choice(SIZES) if kind == "mixed sizes" else size) if slot in filled else 0 for slot in range(slots)]


def some_hardware(dice):
    settings = {
        "series": dice.choice([100, 200]),
        "dram_gib": dice.choice([4, 8, 16, 16, 32, 64]),
        "cpu_limit_gib": dice.choice([1024, 2048, 4608, 6144]),
        "allows_memory_mode": dice.random() < 0.95,
    }
    if settings["series"] == 200:
        settings.update(mixed_mode=dice.random() < 0.9, max_sets=dice.choice([4, 6, 8, 8]))
    slots = 6 if settings["series"] == 100 else 8
    count = dice.choice([1, 1, 2, 2, 2, 4, dice.randint(1, 8), dice.randint(1, 8)])
    if dice.random() < 0.4:
        return [some_socket(dice, slots)] * count, settings
    return [some_socket(dice, slots) for _ in range(count)], settings


def some_shares(dice, has_memory):
    memory = dice.choice([50, 100, dice.randint(1, 99), dice.randint(30, 99)]) if has_memory else 0
    return memory, dice.choice([0, 0, 0, dice.randint(0, 100 - memory), dice.choice([0, 100 - memory])])


def some_layout(dice, sockets):
    has_memory = dice.random() < 0.4
    numbers = range(sockets) if dice.random() < 0.3 else [None]
    modes = {number: dice.choice(["appdirect", "appdirect", APART]) for number in numbers}
    shares = {number: some_shares(dice, has_memory) for number in numbers}
    settings = [modes, *({number: pair[part] for number, pair in shares.items()} for part in (0, 1))]
    declared = [None if dice.random() < 0.15 else setting.get(None, setting) for setting in settings]
    namespaces = dice.choice([[], [{"name": "new", "mode": "devdax"}]])
    return layout(*declared, namespaces=namespaces, allow_destroy="all" if dice.random() < 0.95 else None)


def lay_out_by_hand(server, dice):
    """ipmctl may refuse, which leaves the server as it came from the factory."""
    memory, reserved = some_shares(dice, dice.random() < 0.3)
    kind = dice.choice(["AppDirect", "AppDirectNotInterleaved"])
    server.ipmctl(
        "create", "-f", "-goal", f"MemoryMode={memory}", f"Reserved={reserved}", f"PersistentMemoryType={kind}"
    )
    server.hardware.boot()
    server.filled()


def regions_shown(server):
    """(socket, members, bytes) of each region."""
    text = server.ipmctl("show", "-u", "B", "-a", "-region").stdout
    records = [dict(re.findall(r"(\w+)=(.*)", record)) for record in text.split("---ISetID")[1:]]
    assert all(record["HealthState"] == "Healthy" for record in records)
    return sorted(
        (int(r["SocketID"], 16), sorted(re.findall(r"0x\w+", r["DimmID"])), int(r["Capacity"].split()[0]))
        for r in records
    )


def regions_planned(plan, before):
    rewritten = {write.goal.socket for write in writes(plan)}
    new = [
        (write.goal.socket, sorted(members), size)
        for write in writes(plan)
        for members, size in zip(write.outcome.interleave_sets, write.outcome.region_sizes)
    ]
    return sorted([*new, *(region for region in before if region[0] not in rewritten)])


def namespace_sizes(plan):
    return sorted(step.action.size for step in plan.steps if isinstance(step.action, Create))


def layout_failures(node, declared):
    """The validator must agree with the planner."""
    return [result.summary for _, result in region_shortfalls(node, declared) if result.status == "fail"]


def namespaces_apart_from(server, sockets):
    return [server.hardware.namespaces(region) for region in server.hardware.regions() if region.socket not in sockets]


def try_server(monkeypatch, directory, seed):
    dice = random.Random(seed)
    sockets, settings = some_hardware(dice)
    if seed % 3:  # most servers are built with a ratio to the DRAM that Memory Mode allows
        settings["dram_gib"] = max(1, sum(sockets[0]) // len(sockets[0]) // 10)
    server = Server(monkeypatch, directory, VERSIONS[seed % len(VERSIONS)], *sockets, **settings)
    if dice.random() < 0.5:
        lay_out_by_hand(server, dice)
    declared = some_layout(dice, len(sockets))
    print(f"seed {seed}: {sockets} {settings} {declared.declared}")  # shown if it fails
    regions, stored, reboots = regions_shown(server), server.hardware.snapshot(), server.reboots

    plan = server.plan(declared)
    assert server.hardware.snapshot() == stored
    rewritten = {write.goal.socket for write in ([] if plan.refusals else writes(plan))}
    spared = namespaces_apart_from(server, rewritten)
    after = server.run(declared)
    assert namespaces_apart_from(server, rewritten) == spared
    if plan.refusals or not plan.needs_reboot:
        assert after.refusals == plan.refusals
        assert (server.hardware.snapshot(), server.reboots) == (stored, reboots)
        if plan.refusals:
            return "refused"
        assert not layout_failures(server.node(with_sensors=True), declared)
        return "unchanged"

    assert regions_shown(server) == regions_planned(plan, regions)
    for write in writes(plan):
        settings = (declared.region_mode, declared.memory_percent, declared.reserved_percent)
        assert all(setting.on(write.goal.socket) in (None, asked) for setting, asked in zip(settings, write.goal[1:]))
        # The BIOS rounds each module's share to whole GiB.
        off = write.outcome.memory - server.hardware.memory_mode_bytes(write.goal.socket)
        assert abs(off) <= GIB * sum(map(bool, sockets[write.goal.socket]))
    assert is_converged(after), after.refusals
    assert (server.reboots, namespace_sizes(after)) == (reboots + 1, namespace_sizes(plan))

    # Without its record, the server is one that somebody laid out by hand just as ipmctl would.
    server.goal_record.unlink()
    node = server.node(with_sensors=True)
    assert is_converged(server.plan(declared, node))
    assert not layout_failures(node, declared)
    return "applied"


def test_a_plan_is_refused_before_any_change_or_comes_true(tmp_path):
    outcomes = Counter()
    for seed in range(FIRST_SEED, FIRST_SEED + SERVERS):
        with pytest.MonkeyPatch.context() as monkeypatch, tempfile.TemporaryDirectory(dir=tmp_path) as directory:
            outcomes[try_server(monkeypatch, Path(directory), seed)] += 1
    print(dict(outcomes))
    if SERVERS >= 30:  # refusing everything would satisfy the property too
        assert outcomes["applied"] >= SERVERS / 2
        assert outcomes["refused"]
