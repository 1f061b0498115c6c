"""Nothing that writes results follows another user's link out of the directory that it was given."""

import os
from pathlib import Path

import pytest
from ansible_collections.daxready.pmem.plugins.action.pmem_run_benchmark import write_results
from ansible_collections.daxready.pmem.plugins.module_utils.base import commands
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.files import write_report
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.outcomes.fleet import Fleet
from ansible_collections.daxready.pmem.validation.pmem_bench import fio, probe, profiles, suites
from benchmark_results import server

from tests.unit.base.test_atomic import strangers_link  # noqa: F401

KEPT = {"index.html": "mine", "old.fio": "mine"}


@pytest.fixture
def link(strangers_link):  # noqa: F811
    return strangers_link


@pytest.fixture
def elsewhere(tmp_path):
    """A directory that must end as it began."""
    directory = tmp_path / "elsewhere"
    directory.mkdir()
    for name, text in KEPT.items():
        (directory / name).write_text(text)
    (tmp_path / "out").mkdir()
    return directory


def contents(directory):
    return {path.name: path.read_text() for path in directory.iterdir()}


def test_the_report_neither_writes_nor_removes_through_a_linked_directory(tmp_path, elsewhere, link):
    link(tmp_path / "reports", elsewhere)
    with pytest.raises(PermissionError):
        write_report(Fleet([], "now"), tmp_path / "reports")
    assert contents(elsewhere) == KEPT


@pytest.mark.parametrize("name", ["results.json", "results.csv"])
def test_collected_results_replace_a_link(tmp_path, elsewhere, link, name):
    link(tmp_path / "out" / name, elsewhere / "index.html")
    write_results(tmp_path / "out", {}, "", {})
    assert contents(elsewhere) == KEPT


def test_collected_jobs_do_not_go_through_a_linked_directory(tmp_path, elsewhere, link):
    link(tmp_path / "out/jobs", elsewhere)
    with pytest.raises(PermissionError):
        write_results(tmp_path / "out", {}, "", {"new.fio": "job"})
    assert contents(elsewhere) == KEPT


def test_a_new_run_replaces_the_old_jobs_and_heeds_the_umask(tmp_path):
    before = os.umask(0o027)
    try:
        for name in ("old.fio", "new.fio"):
            write_results(tmp_path / "node", {}, "", {name: "job"})
    finally:
        os.umask(before)
    assert contents(tmp_path / "node/jobs") == {"new.fio": "job"}
    assert (tmp_path / "node/results.json").stat().st_mode & 0o777 == 0o640


def test_fio_runs_a_private_job_and_the_kept_copy_follows_no_link(tmp_path, elsewhere, link, monkeypatch):
    point = suites.plan(server(), ["block-size"])[0][0]
    kept = tmp_path / "out" / fio.job_name(point)
    link(kept, elsewhere / "old.fio")
    ran = {}

    def attempt(command, _seconds):
        job = Path(command[-1])
        ran.update(text=job.read_text(), directory=job.parent, mode=job.parent.stat().st_mode & 0o777)
        return commands.Completed(0, "", "")

    monkeypatch.setattr(fio, "_PRIVATE", str(tmp_path / "private"))
    monkeypatch.setattr(fio, "parse", lambda *_: {})
    monkeypatch.setattr(probe, "tethered", list)
    monkeypatch.setattr(commands, "attempt", attempt)
    fio.run(point, [[], []], profiles.TINY, str(kept.parent))
    assert ran == {"text": kept.read_text(), "directory": tmp_path / "private", "mode": 0o700}
    assert contents(elsewhere) == KEPT
