import csv
import io

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.contracts.benchmark import SUITES
from ansible_collections.daxready.pmem.validation.pmem_bench import profiles, published, results, runner, suites
from ansible_collections.daxready.pmem.validation.pmem_bench.hardware import read_processor
from ansible_collections.daxready.pmem.validation.pmem_bench.summary import summarise
from benchmark_results import GIB, WORKSPACES, XEON, generated, server

DAX_ONLY = WORKSPACES[3:]


def plan(*chosen, **changes):
    return suites.plan(server(**changes), chosen or SUITES)


@pytest.mark.parametrize("profile", profiles.BY_NAME.values())
def test_a_node_with_every_mode_measures_everything_within_its_room(profile):
    points, skipped = plan(profile=profile)
    assert skipped == []
    assert {point.suite for point in points} == set(SUITES)
    for point in points:
        assert point.working_set >= profile.caches * XEON.cache
        for group in point.groups:
            assert point.block <= group.length <= group.workspace.room / len(group.cpus)
            assert point.suite == "numa" or set(group.cpus) <= set(XEON.cores[group.workspace.numa_node])


def test_the_full_profile_has_the_published_points():
    taken = {(p.suite, p.operation, p.block, p.threads) for p in plan(profile=profiles.FULL)[0]}
    assert taken >= {
        ("io-modes", "read", 4096, 24),
        ("io-modes", "write", 4096, 8),
        ("block-size", "read", 128, 48),
        ("block-size", "read", 256 << 10, 40),
        ("first-touch", "write", 16 << 20, 24),
    }


def test_the_quick_profile_is_planned_for_about_a_minute():
    assert 30 <= runner.Clock(profiles.QUICK).left(plan(workspaces=DAX_ONLY)[0]) <= 70


def test_the_time_left_follows_what_measurements_really_take():
    clock, points = runner.Clock(profiles.QUICK), plan("media")[0]
    clock.took(points[0], 2)
    assert clock.left(points) == 2 * len(points)


def test_missing_modes_are_listed_with_the_layout_that_allows_them():
    skipped = plan("io-modes", workspaces=DAX_ONLY)[1]
    assert [skip.series for skip in skipped] == ["sector, cached", "sector, O_DIRECT", "fsdax, cached", "devdax"]
    assert all("inventory/benchmark.yml" in skip.remedy and not skip.failed for skip in skipped)
    assert "dax: false" in skipped[2].remedy


def test_a_missing_engine_is_named_and_not_replaced():
    points, skipped = plan("io-modes", "block-size", engines=("psync",))
    assert {point.engine for point in points} == {"psync"}
    assert not {"libpmem", "devdax"} & {point.series for point in points}
    assert "fio-engine-libpmem" in skipped[0].remedy


def test_a_missing_instruction_is_named():
    assert [skip.series for skip in plan("flush", methods=server().methods[1:])[1]] == ["non-temporal, avx512"]


def test_a_working_set_that_the_cache_would_hold_is_not_measured():
    points, skipped = plan(workspaces=[workspace._replace(room=64 << 20) for workspace in DAX_ONLY])
    assert points == []
    assert any("room for a working set of 144 MiB" in skip.reason for skip in skipped)


def test_a_devdax_is_split_in_units_of_its_alignment():
    points, skipped = plan("media", workspaces=[WORKSPACES[2]._replace(align=GIB, room=8 * GIB)], regions=(0,))
    assert {(p.threads, p.groups[0].length) for p in points if p.series == "region 0"} == {(1, GIB), (8, GIB)}
    assert "no room for 24 threads" in skipped[0].reason


def test_nothing_is_pinned_where_the_numa_node_is_unknown():
    points = plan("media", workspaces=[workspace._replace(numa_node=None) for workspace in DAX_ONLY])[0]
    assert {cpu for point in points for cpu in point.groups[0].cpus} == {None}


def test_regions_on_one_numa_node_do_not_share_a_core():
    last = plan("block-size", workspaces=[workspace._replace(numa_node=0) for workspace in DAX_ONLY])[0][-1]
    assert sorted(cpu for group in last.groups for cpu in group.cpus) == list(range(24))


def test_numa_crosses_every_node_with_every_region():
    crossed = {(point.series, point.groups[0].cpus[0]) for point in plan("numa")[0]}
    assert crossed == {
        ("node 0 to region 0 (local)", 0),
        ("node 1 to region 0 (remote)", 24),
        ("node 0 to region 1 (remote)", 0),
        ("node 1 to region 1 (local)", 24),
    }


def test_small_pages_are_not_passed_off_as_huge():
    point = plan("huge-pages")[0][0]
    assert not runner.took_small_faults(point, {"operations": 10**6, "faults": 260})
    assert runner.took_small_faults(point, {"operations": 10**6, "faults": 130_000})


@pytest.mark.parametrize(
    "differ",
    [
        lambda result: result.update(emulated=True),
        lambda result: result["hardware"].update(cascade_lake=False),
        lambda result: result["hardware"]["regions"][1].update(modules=4),
        lambda result: result["hardware"]["regions"][1].update(optane=False),
    ],
)
def test_published_figures_stand_only_beside_comparable_hardware(differ):
    result = generated()
    assert len(published.beside(result)) == len(published.FIGURES)
    differ(result)
    assert published.beside(result) == []


def test_the_csv_has_a_row_for_each_measurement_and_no_formula():
    result = {**generated(), "host": '=SUM(1,"2")'}
    rows = list(csv.DictReader(io.StringIO(results.as_csv(result))))
    assert [float(row["iops"]) for row in rows] == [row["iops"] for row in result["measurements"]]
    assert (rows[0]["format"], rows[0]["host"], rows[0]["emulated"]) == ("1", '\'=SUM(1,"2")', "false")


def test_the_terminal_summary_says_first_that_memory_is_emulated():
    assert "EMULATED" in next(summarise({**generated(), "emulated": True}))
    assert "EMULATED" not in "".join(summarise(generated()))


def test_one_thread_of_each_allowed_core_is_used(tmp_path):
    cpus = tmp_path / "sys/devices/system/cpu"
    files = {"smt/active": "1", "cpu0/cache/index3/size": "36608K", "cpu0/cache/index0/size": "32K"}
    for cpu in range(8):
        files[f"cpu{cpu}/topology/thread_siblings_list"] = f"{cpu % 4},{cpu % 4 + 4}"
        files[f"cpu{cpu}/node{cpu % 2}/cpulist"] = ""
        files[f"cpu{cpu}/cpufreq/scaling_governor"] = "powersave"
    for name, text in files.items():
        (cpus / name).parent.mkdir(parents=True, exist_ok=True)
        (cpus / name).write_text(text + "\n")
    processor = read_processor(str(tmp_path), set(range(8)) - {1})
    assert processor.cores == {0: (0, 2), 1: (3, 5)}
    assert (processor.cache, processor.hyper_threading, processor.governor) == (36608 << 10, "on", "powersave")
