import json
import os
import signal
import sys

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.base import job, lock
from ansible_collections.daxready.pmem.plugins.module_utils.base.errors import NodeError
from ansible_collections.daxready.pmem.plugins.module_utils.model.refusal import Refusal, Refused
from ansible_collections.daxready.pmem.plugins.module_utils.operations.benchmark import command, session, unfinished
from ansible_collections.daxready.pmem.plugins.module_utils.operations.locking import locked
from ansible_collections.daxready.pmem.validation.pmem_bench import cli

# Plays pmem-bench: it reports progress, and finishes once the file `go` appears.
PROGRAM = """
import json, os, sys, time
os.chdir(sys.argv[1].split("=", 1)[1])
def save(state):
    with open("draft", "w") as file:
        json.dump({"state": state, "progress": {"done": 1, "total": 2, "seconds_left": 3}}, file)
    os.rename("draft", "results.json")
save("running")
deadline = time.time() + 60
while not os.path.exists("go") and time.time() < deadline:
    time.sleep(0.01)
save("finished")
"""
QUICK = ["--profile=quick"]


@pytest.fixture(autouse=True)
def bench(tmp_path_factory, monkeypatch):
    """Returns a function that replaces the installed program."""
    path = tmp_path_factory.mktemp("sbin") / "pmem-bench"
    monkeypatch.setattr(session, "BENCH", str(path))

    def install(source):
        path.write_text(f"#!{sys.executable}\n{source}")
        path.chmod(0o755)

    install(PROGRAM)
    return install


@pytest.fixture
def running(tmp_path, monkeypatch):
    monkeypatch.setattr(job, "_POLL_SECONDS", 0.01)
    run = session.find("first", QUICK, str(tmp_path))
    run.start(QUICK, {"changed": True})
    yield run
    finish(run)


def finish(run):
    open(os.path.join(run.directory, "go"), "w").close()
    return run.wait(30)


def test_the_next_playbook_takes_over_a_run_until_it_is_collected(running, tmp_path):
    assert running.wait(0) == {"ended": False}
    assert session.find("second", QUICK, str(tmp_path)).status == {
        "changed": True,
        "progress": {"done": 1, "total": 2, "seconds_left": 3},
    }
    assert finish(running)["measured"]["state"] == "finished"
    assert session.find("second", QUICK, str(tmp_path)).name == "first"
    running.mark_collected()
    assert session.find("second", QUICK, str(tmp_path)).name == "second"
    assert session.find("first", QUICK, str(tmp_path)).wait(0)["ended"]


def test_old_results_are_not_passed_off_as_new(running, tmp_path):
    finish(running)
    os.utime(tmp_path / "first" / "results.json", (0, 0))
    assert session.find("second", QUICK, str(tmp_path)).name == "second"


@pytest.fixture
def own_run_directory(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    monkeypatch.setattr(lock, "LOCK", str(tmp_path / "lock"))
    monkeypatch.setattr(unfinished, "BENCHMARK", job.Job(str(tmp_path / "benchmark.pid")))


def test_a_running_benchmark_is_named_to_other_settings_and_to_other_operations(own_run_directory):
    asked = {
        "run": "second",
        "profile": "full",
        "suites": [],
        "seconds": None,
        "scratch": [],
        "targets": [],
        "compare": [],
    }
    with locked("benchmark", 0), unfinished.announced():
        result = command.benchmark(asked, check_mode=False)
        assert result["codes"] == ["benchmark-running"] and f"kill {os.getpid()}" in result["msg"]
        with pytest.raises(Refused, match="benchmark is running"), locked("provision", 0):
            pass
    with locked("provision", 0):
        pass


def test_the_lock_passes_to_the_program_and_ends_with_it(own_run_directory, tmp_path):
    run = session.Session("first", str(tmp_path))
    with locked("benchmark", 0):
        run.start(QUICK, {})
    try:
        with pytest.raises(NodeError, match="has held"), locked("provision", 0):
            pass
    finally:
        finish(run)
    with locked("provision", 5):
        pass


def test_a_run_that_an_earlier_release_left_is_collected(tmp_path):
    ended_run(tmp_path, "old", 1, collected=False, measurements=[{}])
    request = {"arguments": QUICK, "boot": session.read_attribute(session.BOOT_ID), "pid": 7, "preparation": {}}
    (tmp_path / "old" / "request.json").write_text(json.dumps(request) + "\n")
    assert session.find("new", QUICK, str(tmp_path)).wait(0)["measured"]["measurements"] == [{}]


def test_a_killed_run_is_interrupted_and_not_taken_over(running, tmp_path):
    os.kill(int((tmp_path / "first" / "pid").read_text()), signal.SIGKILL)
    assert running.wait(30)["measured"]["state"] == "interrupted"
    assert session.find("second", QUICK, str(tmp_path)).name == "second"


def test_a_program_that_does_not_start_is_quoted_and_its_refusals_keep_their_codes(tmp_path, bench):
    bench("print('the cause'); exit(3)")
    run = session.Session("first", str(tmp_path))
    with pytest.raises(NodeError, match="the cause"):
        run.start(QUICK, {})
    refusal = Refusal("device-number", "It is a number.", "Give the name.")
    session.Session(run.directory, runs="").note_refusals([refusal])
    with pytest.raises(Refused) as raised:
        run.wait(0)
    assert raised.value.refusals == (refusal,)


@pytest.mark.parametrize("text", ["[]", '{"progress": 1}', '{"progress": {"done": "x"}}', '{"measurements": 1}'])
def test_damaged_results_are_named(tmp_path, text):
    run = session.Session("first", str(tmp_path))
    os.mkdir(run.directory)
    (tmp_path / "first" / "results.json").write_text(text)
    with pytest.raises(NodeError, match=r"results\.json can't be read"):
        {**run.wait(0), **run.status}


def ended_run(runs, name, started, collected=True, **results):
    (runs / name).mkdir()
    (runs / name / "request.json").write_text(
        '{"arguments": [], "boot": "b", "pid": 7, "preparation": {"changed": false}}'
    )
    (runs / name / "results.json").write_text(json.dumps({"state": "finished", **results}))
    os.utime(runs / name / "request.json", (started, started))
    if collected:
        (runs / name / "collected").touch()
    return session.Session(name, str(runs))


def test_old_runs_are_pruned_but_not_one_that_is_still_wanted(running, tmp_path):
    os.utime(tmp_path / "first" / "request.json", (1, 1))
    ended_run(tmp_path, "uncollected", 2, collected=False)
    ended_run(tmp_path, "damaged", 3, collected=False)
    (tmp_path / "damaged" / "results.json").write_text("[")
    (tmp_path / "the-operators-own").mkdir()
    for age in range(13):
        ended_run(tmp_path, f"run{age}", 1000 - age)
    session.prune(str(tmp_path))
    newest = {f"run{age}" for age in range(10)}
    assert set(os.listdir(tmp_path)) == {"first", "uncollected", "the-operators-own", *newest}


@pytest.mark.parametrize("overwritten", [[], ["scratch"]])
def test_a_run_has_changed_the_node_if_it_overwrote_a_device(tmp_path, overwritten):
    assert ended_run(tmp_path, "run", 1, overwritten=overwritten).status["changed"] is bool(overwritten)


def test_a_target_reaches_the_program_as_a_target_whatever_its_name():
    options = {"profile": "tiny", "suites": [], "seconds": None, "scratch": []}
    parsed = cli._parse(session.arguments_for({**options, "targets": ["--scratch=x", "/a b"], "compare": ["/c d"]}))
    assert (parsed.targets, parsed.compare, parsed.scratch) == (["--scratch=x", "/a b"], ["/c d"], [])
