import os
import re
import shutil
import subprocess

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.base.errors import NodeError
from ansible_collections.daxready.pmem.validation.pmem_bench import fio, profiles, suites
from benchmark_results import WORKSPACES, server


def points(**changes):
    return suites.plan(server(**changes), ["io-modes", "block-size"])[0]


def job(point):
    return fio.job_text(point, profiles.TINY, "token")


def options(point):
    return [line for line in job(point).splitlines() if not line.startswith(";")]


@pytest.mark.parametrize("numa_node", [0, None])
def test_a_job_has_a_section_for_each_thread_and_leaves_only_its_places_open(numa_node):
    planned = points(workspaces=[workspace._replace(numa_node=numa_node) for workspace in WORKSPACES])
    assert {point.engine for point in planned} == {"psync", "libpmem", "dev-dax"}
    assert len({fio.job_name(point) for point in planned}) == len(planned)
    for point in planned:
        text, cpus = job(point), [cpu for group in point.groups for cpu in group.cpus]
        assert len(set(re.findall(r"^\[.*-thread\d+\]$", text, re.MULTILINE))) == len(cpus)
        assert re.findall(r"cpus_allowed=(.*)", text) == [str(cpu) for cpu in cpus if cpu is not None]
        assert set(re.findall(r"\$\{(\w+)\}", text)) == set(re.findall(r" (\w+)=", text.splitlines()[2]))


def test_the_engines_traps_are_avoided():
    by_engine = {point.engine: options(point) for point in points()}
    assert {"direct=1", "sync=1"} <= set(by_engine["libpmem"])
    for point in points():
        if point.engine == "libpmem":  # it fills its files in blocks of the size for writes
            assert f"bs={point.block},{'2m' if point.operation == 'read' else point.block}" in options(point)
    assert "direct=0" in by_engine["dev-dax"]
    assert "unlink=1" not in by_engine["dev-dax"]


@pytest.mark.parametrize("path", ["/mnt/a b:c#${d}", "/mnt/a\nsize=1", "/mnt/${BLOCK}"])
def test_a_mount_point_never_becomes_an_option(path):
    odd = points(workspaces=[workspace._replace(path=path) for workspace in WORKSPACES])
    assert [options(point) for point in odd] == [options(point) for point in points()]


@pytest.mark.parametrize("output", ["", "fio: no", '{\n"jobs": []}', '{\n"jobs": [{"error": 28}]}'])
def test_output_that_is_not_a_result_is_an_error(output):
    with pytest.raises(NodeError, match="fio"):
        fio.parse(output, points()[0])


@pytest.mark.skipif(not shutil.which("fio"), reason="fio is not installed")
def test_a_kept_job_runs_by_hand_and_leaves_the_directory_as_it_was(tmp_path):
    point = points(profile=profiles.TINY, workspaces=[WORKSPACES[1]._replace(numa_node=None)])[0]
    (tmp_path / "job.fio").write_text(job(point))
    command = ["fio", "--output-format=json", "job.fio"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, check=False).returncode, "it ran with no REGION0"
    output = subprocess.check_output(command, cwd=tmp_path, env={**os.environ, "REGION0": str(tmp_path)}, text=True)
    assert fio.parse(output, point)["p99_ns"] > 0
    assert os.listdir(tmp_path) == ["job.fio"]
