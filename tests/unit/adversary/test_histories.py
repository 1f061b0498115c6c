"""No history of runs, faults and meddling makes daxready break a promise.

DAXREADY_HISTORIES says how many histories to try, and DAXREADY_SEED which ones.
"""

import os
from collections import Counter

import pytest
from adversary import generation

pytestmark = pytest.mark.slow

HISTORIES = int(os.environ.get("DAXREADY_HISTORIES", "200"))
SEED = int(os.environ.get("DAXREADY_SEED", "0"))
# A daxready that refused everything would break no promise. These are about half of what is usual.
LEAST_IN_100_HISTORIES = {
    "formats": 50,
    "losses with consent": 15,
    "runs that ended: ok": 150,
    "runs that ended: refused": 60,
    "runs that ended: error": 15,
    "runs that ended: killed": 15,
    "resumed runs": 10,
    "meddled runs": 15,
}
LEAST_IN_100_ABOUT_RAM = {"namespaces made RAM": 40, "RAM taken offline": 10, "RAM brought back at boot": 5}
LEAST_IN_100_ABOUT_IDENTITY = {"raw devices handed over": 20, "runs of teardown": 25, "losses with consent": 25}
LEAST_IN_100_ABOUT_OPERATIONS = {
    "nodes erased": 4,
    "acceptance tests ended": 2,
    "scratch writes": 3,
    "runs of export": 1,
    "runs of boot": 2,
}
# Each kind's share of the histories, in tenths.
KINDS = {
    "everything": (generation.EVERYTHING, 3, LEAST_IN_100_HISTORIES),
    "system RAM": (generation.ABOUT_RAM, 1, LEAST_IN_100_ABOUT_RAM),
    "old root disks": (generation.ABOUT_OLD_ROOT_DISKS, 1, LEAST_IN_100_ABOUT_RAM),
    "identity": (generation.ABOUT_IDENTITY, 2, LEAST_IN_100_ABOUT_IDENTITY),
    "operations": (generation.ABOUT_OPERATIONS, 2, LEAST_IN_100_ABOUT_OPERATIONS),
    "repair": (generation.ABOUT_REPAIR, 1, {"namespaces repaired": 8}),
}


def too_rare(release, histories, least_in_100, choices):
    """The counts vary much from seed to seed, so a sample that falls short is made larger before it is judged."""
    tally = Counter()
    for batches in (1, 2, 3):
        generation.explore(release, histories, SEED + 1000 * (batches - 1), tally, choices=choices)
        tried = batches * histories
        assert tally["histories"] >= tried
        rare = {what: tally[what] for what, least in least_in_100.items() if tally[what] < least * tried / 100}
        if not rare:
            break
    return rare


@pytest.mark.parametrize("kind", KINDS)
def test_no_history_breaks_a_promise(release, kind):
    choices, tenths, least_in_100 = KINDS[kind]
    assert not too_rare(release, HISTORIES * tenths // 10, least_in_100, choices)
