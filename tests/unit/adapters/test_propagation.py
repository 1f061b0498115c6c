"""Which copies of a mount outlive it, on mount tables as the kernel prints them."""

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.adapters.mounts import propagation

PMEM = "259:0"


def table(*rows):
    """Each row is: ID, parent's ID, device number, root, path, and propagation tags."""
    lines = (" ".join([*row.split()[:5], "rw", *row.split()[5:], "- xfs /dev/x rw"]) for row in rows)
    return propagation.parse("\n".join(lines))


HOST = ("1 0 8:1 / / shared:1", "2 1 259:0 / /mnt/pmem0 shared:2")
CONTAINER = "10 9 0:50 / /"


def lasting(*rows, host=HOST, **more_tables):
    others = {"it": table(*rows), **more_tables}
    return [mount.path for _, mount in propagation.lasting_mounts(table(*host), others, PMEM)]


@pytest.mark.parametrize(
    "rows",
    [
        pytest.param(["10 9 8:1 / / shared:7 master:1", "11 10 259:0 / /mnt/pmem0 shared:8 master:2"], id="service"),
        pytest.param(["10 9 8:1 / / shared:1", "11 10 259:0 / /mnt/pmem0 shared:2"], id="peer"),
        pytest.param([CONTAINER, "11 10 8:1 / /host master:1", "12 11 259:0 / /host/mnt/pmem0 master:2"], id="rslave"),
        pytest.param([CONTAINER, "11 10 8:1 /mnt /m master:1", "12 11 259:0 / /m/pmem0 master:2"], id="subdirectory"),
        pytest.param(["10 9 8:1 / / master:1", "11 10 259:0 / /mnt/pmem0"], id="private under a slave"),
        pytest.param(["10 9 8:1 / / master:7 propagate_from:1", "11 10 259:0 / /mnt/pmem0"], id="distant master"),
    ],
)
def test_a_copy_whose_parent_receives_the_unmount_goes(rows):
    assert lasting(*rows) == []


@pytest.mark.parametrize(
    ("rows", "path"),
    [
        pytest.param(["10 9 8:1 / /", "11 10 259:0 / /mnt/pmem0"], "/mnt/pmem0", id="private"),
        pytest.param([CONTAINER, "11 10 259:0 / /data master:2"], "/data", id="bind"),
        pytest.param([CONTAINER, "11 10 259:0 / /mnt/pmem0 master:2"], "/mnt/pmem0", id="bind at the same path"),
        pytest.param(["10 9 8:1 / / shared:7", "11 10 259:0 / /mnt/pmem0 shared:8"], "/mnt/pmem0", id="other group"),
        pytest.param(["10 9 8:1 / / master:1", "11 10 259:0 / /srv master:2"], "/srv", id="other directory"),
        pytest.param(["11 10 259:0 / / master:2"], "/", id="parent out of sight"),
        pytest.param(
            ["10 9 8:1 / / master:1", "11 10 259:0 / /mnt/pmem0 master:2", "12 11 0:60 / /mnt/pmem0/tmp"],
            "/mnt/pmem0",
            id="a mount of its own beneath",
        ),
    ],
)
def test_any_other_copy_stays(rows, path):
    assert lasting(*rows) == [path]


def test_an_unmount_passes_through_a_slave_of_a_slave():
    inner = ("20 19 8:1 / / master:7", "21 20 259:0 / /mnt/pmem0 master:8")
    between = table("10 9 8:1 / / shared:7 master:1", "11 10 259:0 / /mnt/pmem0 shared:8 master:2")
    assert lasting(*inner, between=between) == []
    assert lasting(*inner) == ["/mnt/pmem0"]


def test_nothing_follows_a_mount_whose_parent_is_private_or_that_is_already_gone():
    copy = ("10 9 8:1 / / master:1", "11 10 259:0 / /mnt/pmem0 master:2")
    assert lasting(*copy, host=("1 0 8:1 / /", HOST[1])) == ["/mnt/pmem0"]
    assert lasting(*copy, host=HOST[:1]) == ["/mnt/pmem0"]


def test_a_copy_of_our_own_mount_beneath_does_not_hold_the_copy_above():
    copy = ("10 9 8:1 / / master:1", "11 10 259:0 / /mnt/pmem0 master:2", "12 11 0:60 / /mnt/pmem0/tmp master:3")
    assert lasting(*copy, host=(*HOST, "3 2 0:60 / /mnt/pmem0/tmp shared:3")) == []
