import threading

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.side_by_side import map_side_by_side


@pytest.mark.parametrize("count", [0, 1, 8, 21])
def test_results_keep_their_order(count):
    assert map_side_by_side(str, range(count)) == [str(number) for number in range(count)]


def test_the_work_overlaps():
    both = threading.Barrier(2, timeout=30)
    assert sorted(map_side_by_side(lambda _: both.wait(), "ab")) == [0, 1]


def test_a_failure_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        map_side_by_side(lambda number: 1 / number, [1, 0, 2])
