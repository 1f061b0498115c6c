"""The control: the same property fails on release 1.0.0, which is known to break each of the three main promises."""

from collections import Counter

import pytest
from adversary.generation import explore
from adversary.history import BrokenPromise


@pytest.mark.parametrize(
    "complaint",
    ["data: .* lost the byte .* without consent", "mounts: .* (lost DAX|is gone)", "boot: .* ends in"],
    ids=["data", "mounts", "boot"],
)
def test_the_adversary_catches_release_1_0_0(release_1_0_0, complaint):
    with pytest.raises(BrokenPromise, match=complaint):
        explore(release_1_0_0, histories=2000, start=1, tally=Counter(), only=complaint, shrink=False)
