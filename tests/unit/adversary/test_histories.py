"""No history of runs, faults and meddling makes daxready break a promise.

DAXREADY_HISTORIES says how many histories to try, and DAXREADY_SEED which ones.
"""

import os
from collections import Counter

from adversary.generation import explore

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


def test_no_history_breaks_a_promise(release):
    tally = Counter()
    explore(release, HISTORIES, SEED, tally)
    assert tally["histories"] >= HISTORIES
    too_rare = [what for what, least in LEAST_IN_100_HISTORIES.items() if tally[what] < least * HISTORIES / 100]
    assert not too_rare, tally
