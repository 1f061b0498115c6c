"""No history of runs, faults and meddling makes daxready break a promise.

DAXREADY_HISTORIES says how many histories to try, and DAXREADY_SEED which ones.
"""

import os
from collections import Counter

from adversary.generation import ABOUT_RAM, EVERYTHING, explore

HISTORIES = int(os.environ.get("DAXREADY_HISTORIES", "140"))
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
    "meddled runs": 25,
}
LEAST_IN_100_ABOUT_RAM = {"namespaces made RAM": 40, "RAM taken offline": 10, "RAM brought back at boot": 5}


def too_rare(release, histories, least_in_100, choices):
    """The counts vary much from seed to seed, so a sample that falls short is made larger before it is judged."""
    tally = Counter()
    for batches in (1, 2, 3):
        explore(release, histories, SEED + 1000 * (batches - 1), tally, choices=choices)
        tried = batches * histories
        assert tally["histories"] >= tried
        rare = {what: tally[what] for what, least in least_in_100.items() if tally[what] < least * tried / 100}
        if not rare:
            break
    return rare


def test_no_history_breaks_a_promise(release):
    assert not too_rare(release, HISTORIES, LEAST_IN_100_HISTORIES, EVERYTHING)


def test_no_history_about_system_ram_breaks_a_promise(release):
    assert not too_rare(release, HISTORIES // 2, LEAST_IN_100_ABOUT_RAM, ABOUT_RAM)
