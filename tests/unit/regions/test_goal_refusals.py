"""A goal that can't work is refused before anything is destroyed."""

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.base.commands import Completed
from optane_server import APART, PAIR, SIX, goals, is_converged, layout, refusal, warnings

CONSENT = {"allow_destroy": "all"}


def refused_first(server, declared, code):
    """Returns the refusal of the regions stage itself, which must not have changed a byte."""
    before = server.hardware.snapshot()
    message = refusal(server.stage(declared), code)
    assert server.hardware.snapshot() == before
    return message


@pytest.mark.parametrize(("dram_gib", "percent"), [(16, 10), (16, 1), (64, 50), (128, 100)])
def test_less_memory_mode_than_dram(build, dram_gib, percent):
    server = build(SIX, SIX, dram_gib=dram_gib).configured().filled()
    message = refused_first(server, layout("appdirect", percent, **CONSENT), "goal-refused")
    assert "Error 93" in message
    assert "larger than the DRAM" in message


def test_one_sockets_refusal_spares_the_other_socket(server):
    server.configured().filled()
    assert "Socket 0" not in refused_first(server, layout("appdirect", {0: 75, 1: 10}, **CONSENT), "goal-refused")


def test_a_module_of_another_sku_on_any_socket(server):
    server.configured().filled().hardware.alter(server.slot(1), other_sku=True)
    assert "product variants" in refused_first(server, layout({0: APART}, **CONSENT), "module-sku")
    assert is_converged(server.plan(layout("existing")))


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ({"series": 200, "mixed_mode": False}, "Memory Mode and App Direct together"),
        ({"allows_memory_mode": False}, "doesn't allow Memory Mode"),
    ],
)
def test_memory_mode_that_the_bios_forbids(build, settings, says):
    server = build([128] * 4, **settings).configured().filled()
    assert says in refused_first(server, layout("appdirect", 75, **CONSENT), "platform")


def test_a_bios_without_mixed_mode_takes_memory_mode_alone(build):
    server = build([128] * 4, series=200, mixed_mode=False, dram_gib=8)
    assert is_converged(server.run(layout(memory=75, reserved=25)))
    assert server.hardware.memory_mode_bytes(0)


@pytest.mark.parametrize(
    ("settings", "says"),
    [({"takes_goals": False}, "doesn't accept goals"), ({"allows_app_direct": False}, "App Direct")],
)
def test_what_else_the_bios_forbids(build, settings, says):
    assert says in refused_first(build(PAIR, **settings), layout(), "platform")


def test_modules_that_only_the_bios_may_configure(server):
    server.configured().filled().reword("-cap", ">None<", ">BIOS only<")
    assert "may not write to 0x0001, 0x0101" in refused_first(server, layout(APART, **CONSENT), "platform")


def test_more_regions_than_the_bios_allows(build):
    server = build([128] * 7 + [256], series=200, max_sets=6)
    assert "allows 6 per socket" in refused_first(server, layout(APART, reserved=20), "platform")
    # ipmctl's preview takes this one. Its write counts the old region of the last module as a seventh.
    server.configured().filled()
    assert "allows 6 per socket" in refused_first(server, layout(APART, **CONSENT), "platform")
    for region in server.hardware.regions():
        server.hardware.remove_namespaces(region)
    assert "Error 102" in server.ipmctl("create", "-f", "-goal", "PersistentMemoryType=AppDirectNotInterleaved").stdout


def test_a_number_of_ways_that_the_bios_lacks(server):
    server.reword("-capabilities", "x2 ", "x8 ")
    assert "can't interleave 2 DIMMs" in refused_first(server, layout(), "platform")


@pytest.mark.parametrize(
    ("condition", "code", "says"),
    [
        ({"security": "locked"}, "module-locked", "is locked"),
        ({"security": "unlocked"}, "module-locked", "security state Unlocked"),
        ({"health": "fatal"}, "module-failed", "Fatal failure"),
        ({"manageable": False}, "module-failed", "can't be managed"),
    ],
)
def test_unfit_modules_are_refused_by_name(server, condition, code, says):
    server.configured().filled().hardware.alter(server.slot(0), **condition)
    message = refused_first(server, layout(APART, **CONSENT), code)
    assert "DIMM 0x0001 (CPU1_DIMM_A2)" in message
    assert says in message


def test_a_module_that_looks_healthy_and_whose_media_is_disabled(server, version):
    server.hardware.alter(server.slot(0), media_disabled=True)
    code = {3: "module-failed", 2: "goal-refused"}[version]  # 3.x would go on without it
    assert "0x0001" in refused_first(server, layout(), code)


@pytest.mark.parametrize(
    ("old", "new", "code", "says"),
    [
        ("<LockState>Disabled", "<LockState>Unknown", "module-locked", "security state Unknown"),
        (">Healthy", ">Non-functional", "module-failed", "Non-functional"),
        ("Violation>No", "Violation>Yes", "module-population", "population rules"),
        ("<MemoryCapacity>0 B", "<MemoryCapacity>Unknown", "goal-unknown", "can't read"),
        ("Memory Mode, App Direct", "Memory Mode", "module-sku", "doesn't support App Direct"),
    ],
)
def test_other_states_of_a_module(server, old, new, code, says):
    server.reword("-dimm", old, new, count=1)
    assert says in refusal(server.plan(layout(**CONSENT)), code)


@pytest.mark.parametrize("release", ["01.00.00.3474", "02.00.00.3809", "02.00.00.3814", "02.00.00.3816"])
def test_unfit_builds_write_no_goal_but_use_existing_regions(server, release):
    server.answers["version"] = lambda _: Completed(0, release, "")
    assert release in refusal(server.plan(layout()), "ipmctl-version")
    assert is_converged(server.configured().plan(layout("appdirect")))


def test_the_first_fixed_2x_build_writes_goals(server):
    server.answers["version"] = lambda _: Completed(0, "02.00.00.3820", "")
    assert len(goals(server.plan(layout()))) == 2


def test_1x_output_that_cannot_be_read(server):
    server.answers["version"] = lambda _: Completed(0, "01.00.00.3279", "")
    server.reword("-dimm", "DimmList", "Other")
    assert "01.00.00.3279" in refusal(server.plan(layout()), "ipmctl-version")
    assert "used as they are" in warnings(server.configured().plan(layout("appdirect")))


@pytest.mark.parametrize("word", ["version", "-dimm", "-region", "-goal", "-capabilities", "create"])
def test_unknown_output_writes_no_goal(build, word):
    server = build([128])
    for spoil in (
        lambda _: Completed(0, "", ""),
        lambda _: Completed(0, "\x00\ufffd<<garbage", ""),
        lambda good: good._replace(stdout=good.stdout[:50]),
        lambda good: good._replace(status=-11),
        lambda _: Completed(1, '<Error Type="2">Invalid data</Error>', ""),
    ):
        server.answers[word] = spoil
        assert word in refusal(server.plan(layout("appdirect", **CONSENT)), "goal-unknown")


def test_an_error_under_a_preview_that_exits_with_0(server):
    server.reword("create", "Do you want", " PMem module 0x0001: Error 270 - Busy.\nDo you want")
    assert "Error 270" in refusal(server.plan(layout()), "goal-refused")


def test_unknown_output_blocks_existing_regions_only_when_a_mode_is_to_be_confirmed(server):
    server.configured().reword("-region", "RegionList", "Other")
    refusal(server.plan(layout("appdirect")), "goal-unknown")
    for declared in (layout(), layout("existing")):
        assert "without a check against the layout" in warnings(server.plan(declared))


def test_no_goal_while_ndctl_is_unreadable(server):
    node = server.node()._replace(unknown=("ndctl broke",))
    assert "ndctl broke" in refusal(server.plan(layout(**CONSENT), node), "unknown")
