"""The history among the report's files: batches, two writers, damage, and release 1.0.0."""

import gzip
import json
import multiprocessing
import os

import pytest
from ansible_collections.daxready.pmem.plugins.plugin_utils import controller_files, erasure_records
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.files import write_report
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.history.changes import change_lines
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.history.history_file import HISTORY, SPARE, load
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.outcomes.fleet import Fleet
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.outcomes.from_facts import judge_fleet

from benchmarks.generated_nodes import facts, fleet_facts
from tests.unit.report.runs import Runs, fleet_on, found, modules_of, node, on_day, passive, row, standing, with_module

NOT_DAX = "page-cache-bypass: not dax"


@pytest.fixture
def run(tmp_path):
    return Runs(tmp_path)


def verdict_in_file(directory, host):
    return json.loads((directory / f"{host}.json").read_text())["verdict"]


def test_the_batches_of_a_play_are_one_run_and_leave_earlier_files_alone(run):
    run(a=node(), b=node(), c=node("not-dax"))
    batch = {"a": node("not-dax"), "b": node("unreachable")}
    assert standing(run(1, run="play", not_reached=["c"], **batch)) == [("c", NOT_DAX)]
    files = [run.directory / f"{host}.json" for host in batch]
    before = [path.stat().st_ino for path in files]

    fleet = Fleet(judge_fleet({**batch, "c": node()}), on_day(30), run="play")
    changes = write_report(fleet, run.directory)
    assert sorted(found(changes)) == [
        ("failing", "a", NOT_DAX),
        ("failing", "b", "unreachable"),
        ("recovered", "c", NOT_DAX),
    ]
    assert change_lines(changes)[0] == "Changed since 2026-01-01 00:00 UTC:"
    assert len(load(run.directory).runs) == 2
    assert [path.stat().st_ino for path in files] == before


def test_a_later_batch_does_not_undo_what_another_run_found_meanwhile(run):
    first = node()
    run(0, run="slow", a=first)
    run(5, run="quick", a=node("not-dax"))
    changes = write_report(Fleet(judge_fleet({"a": first, "b": node()}), on_day(30), run="slow"), run.directory)
    assert standing(changes) == [("a", NOT_DAX)]
    assert verdict_in_file(run.directory, "a") == "failed"
    assert {host: record.letters for host, record in load(run.directory).nodes.items()} == {"a": "cf", "b": "c"}


@pytest.mark.parametrize(("time", "stands"), [("2026-01-09T23:58:00Z", True), ("2020-01-01T00:00:00Z", False)])
def test_an_older_certificate_that_arrives_later_ends_no_failure_unless_the_clock_is_wrong(run, time, stands):
    run(9, n=node("not-dax"))
    changes = write_report(Fleet(judge_fleet({"n": facts("n", time=time)}), on_day(10)), run.directory)
    assert bool(changes.standing) == stands


def test_a_clock_that_went_back_does_not_keep_a_certificate_that_no_longer_holds(run):
    run(9, n=node())
    late = {"n": facts("n", "not-dax", time="2026-01-09T23:58:00Z")}
    assert found(write_report(Fleet(judge_fleet(late), on_day(10)), run.directory)) == [("failing", "n", NOT_DAX)]
    assert verdict_in_file(run.directory, "n") == "failed"


def write_three_runs(directory, host, start):
    start.wait()
    for day in range(3):
        write_report(fleet_on(day, {host: node("not-dax")}), directory)


def test_runs_that_write_at_once_lose_nothing(tmp_path):
    context, hosts, directory = multiprocessing.get_context("fork"), ["a", "b", "c"], tmp_path / "new"
    start = context.Barrier(len(hosts))
    writers = [context.Process(target=write_three_runs, args=(directory, host, start)) for host in hosts]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    history = load(directory)
    assert len(history.runs) == 9
    assert {host: record.letters.count("f") for host, record in history.nodes.items()} == dict.fromkeys(hosts, 3)
    assert "2 other nodes failed earlier" in (directory / "index.html").read_text()


def test_a_writer_does_not_wait_for_ever(run, monkeypatch):
    monkeypatch.setattr(controller_files, "_LOCK_SECONDS", 0)
    with controller_files.locked(run.directory), pytest.raises(OSError, match="another run has been writing"):
        run(n=node())


def edited(old, new):
    def edit(content):
        text = gzip.decompress(content)
        assert old in text
        return gzip.compress(text.replace(old, new))

    return edit


DAMAGE = {
    "empty": lambda content: b"",
    "cut short": lambda content: content[:-20],
    "a flipped byte": lambda content: content[:50] + bytes([content[50] ^ 255]) + content[51:],
    "a list": lambda content: gzip.compress(b"[]"),
    "nested without end": lambda content: gzip.compress(b"[" * 100_000),
    "a later format": edited(b'"format":1', b'"format":2'),
    "no time": edited(b'"observed":', b'"observed":1e99,"was":'),
    "a wrong type": edited(b'"failures":[[', b'"failures":[7,['),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_history_loses_neither_the_report_nor_a_failure(run, damage):
    run(n=node("not-dax"))
    run(n=passive(node()))
    path = run.directory / HISTORY
    path.write_bytes(damage(path.read_bytes()))
    changes = run(n=passive(node()))
    assert standing(changes) == [("n", NOT_DAX)]
    assert change_lines(changes)[0] == f"{HISTORY} could not be read, so its copy {SPARE} was used."
    assert not run(n=passive(node())).notices


def test_without_either_copy_the_nodes_files_are_the_history(run):
    run(n=node("not-dax"))
    (run.directory / HISTORY).write_text("x")
    (run.directory / SPARE).unlink()
    assert standing(run(n=passive(node()))) == [("n", NOT_DAX)]
    assert "The history starts again" in run.page


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo])
def test_a_history_that_cannot_be_written_costs_no_report(run, make):
    make(run.directory / HISTORY)
    run(n=node("not-dax"))
    assert f"{HISTORY} could not be written" in run.page
    assert verdict_in_file(run.directory, "n") == "failed"


def test_a_node_that_is_being_erased_is_no_longer_certified_anywhere(run):
    run(old=node(), other=node("not-dax"))
    erasure_records.keep(run.directory, "old", {"result": "unfinished"})
    assert "This report was withdrawn" in run.page
    assert " Run validate.yml for a new report." in run.page
    assert not (run.directory / "junit.xml").exists()
    assert standing(run(new=node())) == [("other", NOT_DAX)]
    assert set(load(run.directory).nodes) == {"other", "new"}
    erasure_records.keep(run.directory, "old", {"result": "erased"})
    assert "new is certified" in run.page


def as_release_1_wrote(own):
    """Its modules have six fields, and their readings are in the health check's evidence."""
    modules_of(own)[:] = [
        {key: module[key] for key in ("dev", "id", "handle", "locked", "health", "dirty_shutdowns")}
        for module in modules_of(own)
    ]
    return {**own["pmem_certificate"], "time": on_day(0), "host": "its-own-name"}


def test_a_directory_of_release_1_is_the_first_earlier_run(run):
    worn = node()
    row(worn, "health")["evidence"]["life_used_percent"] = 50
    documents = {
        "worn": as_release_1_wrote(worn),
        "fe80%3A%3A1": as_release_1_wrote(node("not-dax")),
        "off": {
            "schema": 1,
            "host": "off",
            "verdict": "unreachable",
            "time": on_day(0),
            "message": "ssh",
            "checks": [],
        },
        "off.erasure": {"result": "erased"},
        "list": [],
    }
    for stem, document in documents.items():
        (run.directory / f"{stem}.json").write_text(json.dumps(document))
    (run.directory / "broken.json").write_text("{")

    changes = run(10, worn=with_module(life_used_percent=60), off=node())
    assert sorted(found(changes)) == [("recovered", "off", "unreachable"), ("wear", "worn", "")]
    assert standing(changes) == [("fe80::1", NOT_DAX)]
    assert "the limit of 95% on 2026-02-15" in run.page
    assert [each.verdicts for each in load(run.directory).runs] == [
        {"failed": 1, "unreachable": 1, "certified": 1},
        {"certified": 2},
    ]


def test_the_history_grows_with_the_fleet_and_hardly_with_the_runs(run):
    hosts, sizes = fleet_facts(40), []
    for _ in range(10):
        run(**hosts)
        sizes.append((run.directory / HISTORY).stat().st_size)
    assert sizes[-1] < min(1.1 * sizes[0], 300 * len(hosts))


def test_older_runs_keep_the_count_of_their_changes_and_a_few_examples(run):
    run(n=node())
    run(**{f"n{number}": node("unreachable") for number in range(50)})
    for _ in range(3):
        run(n=node())
    older = load(run.directory).runs[1]
    assert (older.change_counts, len(older.changes)) == ({"failing": 50}, 20)
