"""make test-full goes on where it stopped, and passes only when every group has."""

import subprocess

import pytest

from scripts import full_test
from scripts.full_test import Job


@pytest.fixture
def run(tmp_path, monkeypatch):
    """In a checkout whose groups note that they ran, and pass unless a file with their name and release exists."""
    for name in ("one", "two", "cxl"):
        (tmp_path / "tests/lab/some").mkdir(parents=True, exist_ok=True)
        (tmp_path / f"tests/lab/some/{name}.bats").touch()
    (tmp_path / "tests/lab/run").write_text(
        '#!/bin/sh\necho "$1-$DAXREADY_DEBIAN" >>build/ran\n[ ! -e "build/$1-$DAXREADY_DEBIAN" ]\n'
    )
    (tmp_path / "tests/lab/run").chmod(0o755)
    (tmp_path / ".gitignore").write_text("build")
    (tmp_path / "build").mkdir()
    commit = "git init -q && git add . && git -c user.name=test -c user.email=test@example.org commit -qm first"
    subprocess.run(commit, shell=True, cwd=tmp_path, check=True)
    monkeypatch.setattr(full_test, "ROOT", tmp_path)
    monkeypatch.setattr(full_test, "RESULTS", tmp_path / "build/results")

    def run(*more):
        (tmp_path / "build/ran").write_text("")
        status = full_test.main(["--groups", "one", "two", "--debian", "11", "12", *more])
        return status, sorted((tmp_path / "build/ran").read_text().split())

    return run


def test_a_second_run_does_only_what_has_not_passed(run, tmp_path, capsys):
    (tmp_path / "build/two-11").touch()
    assert run() == (1, ["one-11", "one-12", "two-11", "two-12"])
    assert "| two | FAILED, 0 s | passed, 0 s |" in capsys.readouterr().out
    assert run("--show") == (1, [])
    (tmp_path / "build/two-11").unlink()
    assert [run(), run()] == [(0, ["two-11"]), (0, [])]


@pytest.mark.parametrize("name", ["tests/lab/some/one.bats", "new.py"])
def test_no_result_counts_for_a_changed_checkout(run, tmp_path, name):
    assert run()[0] == 0
    (tmp_path / name).write_text("changed")
    assert run("--show") == (1, [])


def test_no_result_counts_if_the_checkout_changes_while_a_group_runs(run, tmp_path):
    (tmp_path / "tests/lab/run").write_text("#!/bin/sh\ntouch edited\n")
    assert run()[0] == 1


def test_cxl_runs_once_and_a_misspelt_group_is_no_success(run):
    assert [job for job in full_test.jobs_for(["all"], ["12", "13"]) if job.group == "cxl"] == [Job("cxl", "13")]
    assert list(full_test.jobs_for(["cxl"], ["11"])) == [Job("cxl", "13")]
    with pytest.raises(SystemExit, match="no group tow"):
        run("--groups", "tow")
