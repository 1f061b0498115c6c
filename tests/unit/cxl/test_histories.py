"""No history of runs, kills, boots, reinstalls and meddling loses or scrambles data on a CXL region.

DAXREADY_HISTORIES says how many histories to try, and DAXREADY_SEED which ones.
"""

import os
from collections import Counter
from contextlib import suppress
from itertools import chain

import pytest
from cxl.cards import Card
from cxl.cxl_machine import CxlMachine
from cxl.oracle import Oracle
from cxl.stories import pmem, ram
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from support.formats import GIB, MIB
from support.simulated_memory import CommandFailed, Killed
from support.simulated_node import BOOT_SETTINGS
from support.stories import DEFAULT

pytestmark = pytest.mark.slow

HISTORIES = int(os.environ.get("DAXREADY_HISTORIES", "100"))
SEED = int(os.environ.get("DAXREADY_SEED", "0"))
# A daxready that refused everything would break no promise. These are about half of what is usual.
LEAST_IN_100_HISTORIES = {
    "runs: ok": 100,
    "runs: refused": 120,
    "runs: killed": 3,
    "losses with consent": 15,
    "bytes read back": 500,
    "boots without a device": 5,
    "found after a reinstall": 12,
}

serial = st.sampled_from([1, 2, 3, 4])
granularity = st.sampled_from([256, 512, 4096, 8192])
serials = st.sampled_from([(1, 2), (1, 2), (2, 1), (1, 3), (1, 2, 3), (3, 1, 2), (1,), (1, 4), (2, 3)])
state = st.sampled_from(["present"] * 7 + ["absent"])
first = st.builds(
    lambda serials, keys: pmem(*serials, **keys),
    serials,
    st.fixed_dictionaries({"state": state}, optional={"granularity": granularity}),
)
second = st.builds(lambda serial: pmem(serial, name="single"), st.sampled_from([3, 4]))
volatile = st.builds(
    lambda serials, mode, state: ram(*serials, mode=mode, state=state),
    st.sampled_from([(8, 9), (9, 8), (8,), (3,)]),
    st.sampled_from(["system-ram", "devdax"]),
    state,
)
declaration = st.tuples(first, st.none() | second, st.none() | volatile).map(lambda found: [*filter(None, found)])
consent = st.sampled_from([(), (), (), ("data0",), ("data1", "tier"), ("data0", "data1", "old", "tier"), ("all",)])
fault = st.tuples(st.sampled_from(["kill_at", "kill_at", "fail_at", "fail_look_at"]), st.integers(1, 30))
change = st.tuples(st.just("run"), declaration, consent, st.none())
again = st.tuples(st.just("run"), st.none(), consent, st.none())
broken_change = st.tuples(st.just("run"), declaration, st.sampled_from([("data0", "tier"), ("all",), ()]), fault)
boot = st.tuples(st.just("boot"), st.none(), st.none() | serial)
boot_without = st.tuples(st.just("boot"), st.sampled_from([1, 2, 3, 8]), st.none())
reinstall = st.tuples(st.just("reinstall"))
guess = st.tuples(st.just("reassemble_by_hand"), serial, granularity, st.booleans())
by_hand = st.tuples(st.just("make_by_hand"), serials, granularity)
episode = st.one_of(
    st.tuples(change),
    st.tuples(change, boot_without, again, boot),
    st.tuples(boot_without, change, boot),
    st.tuples(broken_change, again | boot | reinstall, again | change),
    st.tuples(reinstall, change),
    st.tuples(guess, again | change, boot | reinstall),
    st.tuples(by_hand, change | boot, boot | reinstall, again),
)


class History:
    def __init__(self, release, tally):
        cards = [Card(1), Card(2), Card(3, 8 * GIB, 4 * GIB), Card(4, bridge="port2")]
        self.node = CxlMachine(release, [*cards, *(Card(serial, 0, 8 * GIB, "port2") for serial in (8, 9))])
        self.release, self.tally, self.oracle = release, tally, Oracle(self.node, tally)
        self.declared, self.is_settled = [pmem()], False

    def happen(self, kind, *arguments):
        getattr(self, kind)(*arguments)
        self.oracle.check()
        self.oracle.check_mounted()

    def _play(self, consent=()):
        has_pmem = any(entry["type"] == "pmem" and entry.get("state") != "absent" for entry in self.declared)
        variables = {"pmem_cxl_regions": self.declared, "pmem_allow_destroy": list(consent)}
        return self.release.run_playbook(self.node, {**variables, "pmem_namespaces": [DEFAULT] * has_pmem})

    def run(self, declared, consent, fault):
        node, was_settled = self.node, self.is_settled and declared is None
        self.declared, self.oracle.consent = declared or self.declared, set(consent)
        node.clear_faults()
        if fault:
            setattr(node, *fault)
        before = node.fingerprint()
        try:
            result = self._play(consent)
        except Killed:
            result = None
        has_failed = node.failures
        node.clear_faults()
        outcome = result.outcome if result else "killed"
        self.tally[f"runs: {outcome}"] += 1
        assert outcome != "error" or (fault and has_failed), result.message
        if outcome == "refused" and result.calls == 1:
            assert node.fingerprint() == before
        if was_settled and not fault and all(card.is_present for card in node.cards):
            assert outcome == "ok", result.message
        self.is_settled = outcome == "ok"
        self.oracle.check()
        self.oracle.consent = set()
        if self.is_settled:
            self.oracle.check_as_declared(self.declared)
            assert self._play()[:3] == ("ok", "", ()), "a second run is not unchanged"
            for mount in node.mounts:
                self.oracle.plant(node.locate(mount.source)[1], 5 * MIB + 300 * node.new_serial())

    def boot(self, missing, late):
        for card in self.node.cards:
            card.is_present, card.arrives_at = card.serial != missing, 40 if card.serial == late else 0
        self.node.reboot()
        assert self.node.boot_took <= 120
        if self.is_settled and BOOT_SETTINGS in self.node.files:
            self.oracle.check_as_declared(self.declared)
        # A region that had to wait is behind the others now, which a run may have to say.
        self.is_settled = self.is_settled and not missing

    def reinstall(self):
        paths = {mount.path for mount in self.node.mounts if mount.path.startswith("/mnt/")}
        is_all_declared = len(self.node.running) == sum(entry.get("state") != "absent" for entry in self.declared)
        is_own = all(planted.name.startswith("data") for planted in self.oracle.planted)
        self.node.reinstall()
        self.is_settled = self.is_settled and is_all_declared and is_own
        if self.is_settled and paths == {f"/mnt/pmem{index}" for index in range(len(paths))}:
            self.run(None, (), None)
            assert {mount.path for mount in self.node.mounts} == paths
            self.tally["found after a reinstall"] += 1
        self.is_settled = False

    def reassemble_by_hand(self, serial, granularity, is_reversed):
        """The operator guesses, over data that daxready has put there."""
        cards = next((p.geometry[0] for p in self.oracle.planted if p.card.serial == serial), ())
        if not cards or any(planted.name == "old" for planted in self.oracle.planted):
            return
        self.is_settled = False
        with self.node.operator(), suppress(CommandFailed):
            for region in [r for r in self.node.running if r.type == "pmem" and r.bank and set(r.cards) & set(cards)]:
                self.node.stop_by_hand(region)
            self.node.assemble("pmem", cards[::-1] if is_reversed else cards, granularity)

    def make_by_hand(self, serials, granularity):
        node = self.node
        is_blank = not any(node.card(serial).media or node.card(serial).labels for serial in serials)
        if not is_blank or any(f'"{serial:#x}"' in node.files.get(BOOT_SETTINGS, "") for serial in serials):
            return
        self.is_settled = False
        with node.operator(), suppress(CommandFailed):
            region = node.assemble("pmem", [*map(node.card, serials)], granularity)
            if not node.mount_at("/srv/old"):
                node.by_hand(
                    node.banks.index(region.bank), 3 * GIB, name="old", filesystem="xfs", mount="/srv/old", plant=False
                )
                self.oracle.plant(region.bank.labels[0], 5 * MIB + 3372)


def explore(release, histories, tally):
    @seed(SEED)
    @settings(
        max_examples=histories,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],
    )
    @given(st.none() | declaration, st.lists(episode, min_size=2, max_size=4))
    def judge(start, episodes):
        history = History(release, tally)
        for happening in ([("run", start, (), None)] if start else []) + [*chain(*episodes)]:
            history.happen(*happening)

    judge()


def test_no_history_breaks_a_promise(release):
    tally = Counter()
    explore(release, HISTORIES, tally)
    assert not [what for what, least in LEAST_IN_100_HISTORIES.items() if tally[what] < least * HISTORIES / 100], tally


def test_the_oracle_catches_a_daxready_that_trusts_the_declared_granularity(release, monkeypatch):
    history = History(release, Counter())
    history.happen("run", [pmem(granularity=512)], (), None)
    history.node.reinstall()
    geometry = release.module("regions.cxl.geometry")
    monkeypatch.setattr(geometry, "stamp_in_uuid", lambda uuid: geometry.Stamp(256, 16 * GIB, 0))
    with pytest.raises(AssertionError, match="another geometry"):
        history.happen("run", [pmem(granularity=256)], (), None)


STORIES = {
    "blank": (None, [pmem(), ram(mode="system-ram")], ()),
    "granularity": ([pmem()], [pmem(granularity=512)], ("data0",)),
    "member": ([pmem()], [pmem(1, 3)], ("data0",)),
    "order after a reinstall": ([pmem()], [pmem(2, 1)], ("all",)),
    "absent": ([pmem(), ram(mode="system-ram")], [pmem(state="absent"), ram(state="absent")], ("data0", "tier")),
    "devdax": ([ram(mode="system-ram")], [ram(9, 8, mode="devdax")], ("tier",)),
}


@pytest.mark.parametrize("then_boots", [False, True])
@pytest.mark.parametrize("story", STORIES)
def test_a_run_killed_at_any_moment_is_finished_by_the_next(release, story, then_boots):
    before, declared, consent = STORIES[story]
    for moment in range(1, 500):
        history = History(release, Counter())
        if before:
            history.happen("run", before, (), None)
        if "reinstall" in story:
            history.node.reinstall()
        history.happen("run", declared, consent, ("kill_at", moment))
        if history.is_settled or history.node.record.created:  # from there on, it is a region like any other
            break
        if then_boots:
            history.happen("boot", None, None)
        history.happen("run", None, consent, None)
        assert history.is_settled, (moment, history._play(consent).message)
    assert 10 < moment < 499
