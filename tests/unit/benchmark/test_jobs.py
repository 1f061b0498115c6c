import os
import shutil
import subprocess
from pathlib import Path

import jinja2
import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.base.errors import NodeError
from ansible_collections.daxready.pmem.validation.pmem_bench import fio, profiles, suites, template
from benchmark_results import WORKSPACES, server

JINJA = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parents[3] / "templates" / "fio"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


def points(**changes):
    return suites.plan(server(**changes), ["io-modes", "block-size"])[0]


def job(point):
    variables = fio.job_variables(point, profiles.TINY, "token")
    return template.render(f"{point.engine}.fio.j2", variables, fio.read_template)


def options(point):
    return [line for line in job(point).splitlines() if not line.startswith(";")]


@pytest.mark.parametrize("numa_node", [0, None])
def test_a_node_renders_every_job_as_jinja2_does(numa_node):
    planned = points(workspaces=[workspace._replace(numa_node=numa_node) for workspace in WORKSPACES])
    assert {point.engine for point in planned} == {"psync", "libpmem", "dev-dax"}
    assert len({fio.job_name(point) for point in planned}) == len(planned)
    for point in planned:
        variables = fio.job_variables(point, profiles.TINY, "token")
        assert job(point) == JINJA.get_template(f"{point.engine}.fio.j2").render(variables)


@pytest.mark.parametrize(
    "text", ["{{ a | upper }}\n", "{% set b = 1 %}\n", "{% if a %}\n", "x {% if a %}\n", "{# x #}\n"]
)
def test_syntax_beyond_the_subset_is_an_error(text):
    with pytest.raises(ValueError, match="fio template"):
        template.render("job", {"a": 1}, lambda _: text)


def test_the_engines_traps_are_avoided():
    by_engine = {point.engine: options(point) for point in points()}
    assert {"direct=1", "sync=1"} <= set(by_engine["libpmem"])
    assert "direct=0" in by_engine["dev-dax"]
    assert "unlink=1" not in by_engine["dev-dax"]


@pytest.mark.parametrize("path", ["/mnt/a b:c#${d}", "/mnt/a\nsize=1", "/mnt/{{ block }}"])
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
