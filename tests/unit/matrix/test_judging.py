"""The matrix's properties fail when they should."""

import pytest

from tests.lab.matrix import judging
from tests.lab.matrix.setups import Expected, Setup

SETUP = Setup("my_data", "a set-up", 0, full=(Expected("huge-pages", "fail", "stripe-unit"),))
NODE = ["mount /mnt/my_data uuid xfs rw", "boot UUID=uuid /mnt/my_data xfs dax", "mount /mnt/my_data_too uuid xfs rw"]
REMOUNTED = ["mount /mnt/my_data uuid xfs dax rw", *NODE[1:]]


def row(status, cause=None, check="huge-pages", target="/mnt/my_data"):
    return {"id": check, "target": target, "status": status, "cause": cause, "summary": "", "remedy": "Mend it."}


FAILED = [row("fail", "stripe-unit")]


@pytest.mark.parametrize(
    ("after", "snapshot", "complaint"),
    [
        (FAILED, NODE, None),
        ([row("pass")], REMOUNTED, None),
        ([row("pass")], NODE, "no change"),
        ([row("error", "timed-out")], NODE, "no change"),
        ([row("pass")], [*NODE, "link daxready/my_data", "boot other /mnt/my_data"], "no change"),
        ([row("pass")], NODE[:2], "no change"),
        ([row("skip", "no-dax-wanted")], REMOUNTED, "no longer judged"),
        ([], REMOUNTED, "no longer judged"),
    ],
)
def test_a_failure_ends_only_in_a_pass_through_a_change_that_bears_on_it(after, snapshot, complaint):
    complaints = list(judging.improved_for_nothing(SETUP, FAILED, after, NODE, snapshot))
    assert [complaint in text for text in complaints] == ([True] if complaint else [])


@pytest.mark.parametrize("after", [FAILED, [row("skip", "not-mounted")], []])
def test_a_measurement_that_is_no_longer_made_is_lost(after):
    assert list(judging.no_longer_certified([row("pass")], after))
    assert not list(judging.no_longer_certified([row("pass")], [row("pass")]))


def test_a_remedy_must_end_in_a_pass():
    assert not list(judging.not_mended(SETUP, [row("pass")]))
    for rows in (FAILED, [], [row("pass"), row("fail", "differs", "layout")]):
        assert list(judging.not_mended(SETUP, rows))


def test_a_healthy_setup_must_be_measured_and_without_surprises():
    healthy, measured = SETUP._replace(full=(), make="xfs"), row("pass", check="page-cache-bypass")
    assert not list(judging.unexpected_in_full(healthy, [measured]))
    for rows in ([], [measured, *FAILED], [measured, row("warn", "atime")]):
        assert list(judging.unexpected_in_full(healthy, rows))


def test_a_neighbours_row_is_not_claimed():
    neighbour = SETUP._replace(name="my_data_too")
    certificate = {"checks": [row("fail", "stripe-unit", target="/mnt/my_data_too")]}
    claims = judging.claims_of(SETUP, [SETUP, neighbour], certificate)
    assert judging.rows_of(SETUP, claims, certificate) == []
