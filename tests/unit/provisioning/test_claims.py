"""What speaks for a namespace that reads as zero, and what counts as a leftover."""

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.model.node import DeviceRule, Signature
from ansible_collections.daxready.pmem.plugins.module_utils.model.record import Applied, Released
from ansible_collections.daxready.pmem.plugins.module_utils.planner.permits import claims
from support.pictures import (
    BLANK,
    DATA_OFFSET,
    INFO_UUID,
    OTHER_UUID,
    OWN_FILESYSTEM,
    REGION,
    SIZE,
    START,
    UNNAMED,
    UUID,
    VOLUME,
    bound,
    line,
    pictured,
)

DATA_START = START + DATA_OFFSET
WAS_AN_APPLICATIONS = {"pmem_namespaces": [{"name": "data", "filesystem": "none"}]}


def claims_on(node, namespace=BLANK, binding=None):
    arguments = (node, REGION, namespace, binding)
    found = {"filesystem": claims.had_filesystem(*arguments), "application": claims.is_for_application(*arguments)}
    assert claims.is_spoken_for(*arguments) == any(found.values())
    return [claim for claim, holds in found.items() if holds]


@pytest.mark.parametrize(
    ("facts", "found"),
    [
        ({"applied": (Applied("old", UUID, "xfs"),)}, ["filesystem"]),
        ({"applied": (Applied("old", UUID, "none"),)}, ["application"]),
        ({"applied": (Applied("data0", OTHER_UUID, "xfs"), Applied("data0", OTHER_UUID, "none"))}, []),
        ({"fstab": (line(source=f"UUID={OWN_FILESYSTEM}"),)}, ["filesystem"]),
        ({"fstab": (line(),)}, []),
        ({"rules": (DeviceRule("old", "block", UUID),)}, ["application"]),
        ({"rules": (DeviceRule("old", "block", INFO_UUID),)}, ["application"]),
        ({"rules": (DeviceRule("data0", "block", OTHER_UUID),)}, []),
    ],
)
def test_what_is_said_of_a_uuid_holds_whatever_the_name(facts, found):
    assert claims_on(pictured(**facts)) == claims_on(pictured(**facts), binding=bound()) == found


@pytest.mark.parametrize(
    ("facts", "keys", "found"),
    [
        ({"fstab": (line(owned_for="data0"),)}, {}, ["filesystem"]),
        ({"fstab": (line(owned_for="data1"),)}, {}, []),
        ({"fstab": (line(owned_for="data0", device="/dev/sdb"),)}, {}, []),
        ({}, {"filesystem": "none"}, ["application"]),
        ({"declared": WAS_AN_APPLICATIONS}, {}, ["application"]),
    ],
)
def test_what_is_said_of_a_name_does_not_hold_for_a_new_namespace(facts, keys, found):
    assert claims_on(pictured(**facts), binding=bound(**keys)) == found
    assert not claims_on(pictured(**facts, created=(UUID,)), binding=bound(**keys))
    assert not claims_on(pictured(**facts), UNNAMED, bound(**keys))


@pytest.mark.parametrize(
    ("extent", "is_under"),
    [
        (Released(REGION.key, 0, START), False),
        (Released(REGION.key, 0, START + 1), True),
        (Released(REGION.key, START + SIZE - 1, REGION.size), True),
        (Released(REGION.key, START + SIZE, REGION.size), False),
        (Released("another region", 0, REGION.size), False),
    ],
)
def test_released_space_counts_only_where_it_lies_under_the_namespace(extent, is_under):
    record = pictured(released=(extent,)).record
    assert claims.released_under(record, REGION, BLANK) == ([extent] if is_under else [])


def test_nothing_is_a_leftover_where_the_kernel_does_not_say_where_the_namespace_starts():
    record = pictured(released=(Released(REGION.key, 0, REGION.size),)).record
    assert not claims.shows_only_leftovers(
        record, REGION, BLANK._replace(start=None), VOLUME._replace(written_samples=(0,))
    )


@pytest.mark.parametrize("start", [0, START])
@pytest.mark.parametrize(("offset", "is_leftover"), [(99, False), (100, True), (199, True), (200, False)])
def test_one_byte_outside_released_space_is_no_leftover(start, offset, is_leftover):
    record = pictured(released=(Released(REGION.key, start + DATA_OFFSET + 100, start + DATA_OFFSET + 200),)).record
    for seen in ({"written_samples": (150, offset)}, {"first_data": offset}):
        volume = VOLUME._replace(**seen)
        assert claims.shows_only_leftovers(record, REGION, BLANK._replace(start=start), volume) == is_leftover


@pytest.mark.parametrize(
    ("start", "end", "erased", "is_leftover"),
    [
        (DATA_START, DATA_START + 1, OTHER_UUID, True),
        (DATA_START, DATA_START + 1, INFO_UUID, False),
        (DATA_START + 1, REGION.size, OTHER_UUID, False),
        (0, DATA_START, OTHER_UUID, False),
    ],
)
def test_a_signature_is_a_leftover_only_where_that_very_filesystem_was_erased(start, end, erased, is_leftover):
    record = pictured(released=(Released(REGION.key, start, end, (erased,)),)).record
    volume = VOLUME._replace(signature=Signature("xfs", OTHER_UUID))
    assert claims.shows_only_leftovers(record, REGION, BLANK, volume) == is_leftover
