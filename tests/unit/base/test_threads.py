import threading

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.base.threads import map_in_threads


@pytest.mark.parametrize("count", [0, 1, 8, 21])
def test_results_keep_their_order(count):
    assert map_in_threads(str, range(count)) == [str(number) for number in range(count)]


def test_the_work_overlaps():
    both = threading.Barrier(2, timeout=30)
    assert sorted(map_in_threads(lambda _: both.wait(), "ab")) == [0, 1]


def test_a_failure_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        map_in_threads(lambda number: 1 / number, [1, 0, 2])
