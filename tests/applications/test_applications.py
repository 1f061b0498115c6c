"""The suite `applications` with the six real applications, in ordinary directories. Needs root, strace and all six."""

import json
import os
import pwd
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.base.errors import NodeError
from ansible_collections.daxready.pmem.validation import build
from ansible_collections.daxready.pmem.validation.pmem_bench.applications.catalogue import APPLICATIONS
from ansible_collections.daxready.pmem.validation.pmem_bench.applications.sandbox import Sandbox, remove_leftovers
from ansible_collections.daxready.pmem.validation.pmem_bench.workspaces import Workspace

# The file that holds a commit, and a change to the application's command that leaves it unsynced.
LOGS = {
    "pgbench": (r"pg_wal/[0-9A-F]{24}", "fsync=on", "fsync=off"),
    "db_bench": (r"\d+\.log", "--sync=1", "--sync=0"),
    "redis-benchmark": (r"\.aof", "always", "no"),
    "sysbench": ("ib_logfile0", "trx-commit=1", "trx-commit=0"),
    "sqlite": (r"bench\.sqlite-wal", "synchronous=FULL", "synchronous=OFF"),
    "lmdb": (r"data\.mdb", 'b".", 0,', 'b".", 0x10000,'),  # MDB_NOSYNC
}
# Runs one application. A sync of Python's own file marks, in strace's log, where the measurement begins.
TRACED = """
import os, sys
from ansible_collections.daxready.pmem.validation.pmem_bench.applications import catalogue, sandbox
from ansible_collections.daxready.pmem.validation.pmem_bench.workspaces import Workspace
engine, directory, old, new = sys.argv[1:]
started = sandbox.Sandbox._started
sandbox.Sandbox._started = lambda self, command: started(self, [word.replace(old, new) for word in command])
box = sandbox.Sandbox(Workspace("cached", "place", directory, 0), [None])
catalogue.APPLICATIONS[engine].start(box)
os.fsync(os.open(sys.executable, os.O_RDONLY))
print(catalogue.APPLICATIONS[engine].run(box, 1)["operations"])
box.close()
"""


@pytest.fixture(scope="module", autouse=True)
def program():
    assert os.geteuid() == 0, "these tests need root"
    return build.build(build.ROOT / "build").with_name("pmem-bench")


@pytest.fixture
def place(tmp_path):
    """Closed to other users, and with a name too long for a socket's path."""
    directory = tmp_path / ("a 'quoted' $name;" + "x" * 120)
    directory.mkdir(mode=0o700)
    (directory / "kept").write_text("the operator's")
    return directory


@pytest.fixture
def sandbox(place):
    box = Sandbox(Workspace("cached", "place", str(place), 0), [None])
    yield box
    box.close()


def until(condition):
    deadline = time.monotonic() + 300
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def status_of(process):
    try:
        return dict(re.findall(r"(\w+):\s+(.*)", Path(f"/proc/{process}/status").read_text()))
    except OSError:
        return {}


def descendants(ancestor):
    statuses = {name: status_of(name) for name in os.listdir("/proc") if name.isdigit()}
    found, parents = {}, {str(ancestor)}
    while children := {name: each for name, each in statuses.items() if each.get("PPid") in parents}:
        found.update(children)
        parents = set(children)
    return found


def test_all_six_are_measured_and_compared_in_two_directories(program, place, tmp_path):
    (tmp_path / "other").mkdir()
    places = ["--compare", place, "--compare", tmp_path / "other"]
    command = [
        sys.executable,
        program,
        "--profile=tiny",
        "--suites=applications",
        *places,
        "--output",
        tmp_path / "out",
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    results = json.loads((tmp_path / "out/results.json").read_text())
    assert results["not_measured"] == []
    rows = [row for row in results["measurements"] if not row["regions"]]
    assert [row["engine"] for row in rows[::2]] == list(LOGS)
    for row in rows:
        assert (row["unit"], row["value"]) == ("commits/s", row["iops"])
        assert 0.1 < row["mean_ns"] * row["iops"] / 1e9 < 1.1, "one client's latency and rate must agree"
        assert row["p99_ns"] > row["mean_ns"] / 10
    assert len(results["answers"]) >= 6
    assert all(answer["sentence"] in done.stdout for answer in results["answers"])
    assert (os.listdir(place), os.listdir(tmp_path / "other")) == (["kept"], [])


def syncs_for_each_commit(engine, place, old, new):
    log = place.parent / "trace"
    trace = ["strace", "-f", "--seccomp-bpf", "-qq", "-y", "-e", "trace=fsync,fdatasync", "-o", log]
    command = [*trace, sys.executable, "-c", TRACED, engine, place, old, new]
    commits = int(subprocess.check_output(command, env={**os.environ, "PYTHONPATH": str(build.ROOT / "collections")}))
    measured = log.read_text().split(f"<{os.path.realpath(sys.executable)}>")[1]
    return len(re.findall(rf"sync\(\d+</run/scratch/[^>]*{LOGS[engine][0]}>", measured)) / commits


@pytest.mark.parametrize("engine", APPLICATIONS)
def test_every_commit_syncs_the_log(engine, place):
    assert syncs_for_each_commit(engine, place, "", "") >= 0.98
    assert syncs_for_each_commit(engine, place, *LOGS[engine][1:]) < 0.2, "the control must not pass"


@pytest.mark.parametrize("engine", ["pgbench", "redis-benchmark", "sysbench"])
def test_a_server_is_unprivileged_and_has_no_port(engine, sandbox):
    APPLICATIONS[engine].start(sandbox)
    inside = {name: each for name, each in descendants(os.getpid()).items() if len(each["NSpid"].split()) > 1}
    servers = {name: each for name, each in inside.items() if re.match("postgres|redis|mariadb", each["Name"])}
    assert servers
    for status in servers.values():
        assert set(status["Uid"].split()) == {str(pwd.getpwnam("nobody").pw_uid)}
        assert (int(status["CapEff"], 16), status["NoNewPrivs"]) == (0, "1")
    server = min(servers, key=int)
    assert os.readlink(f"/proc/{server}/ns/net") != os.readlink("/proc/self/ns/net")
    assert len(Path(f"/proc/{server}/net/tcp").read_text().splitlines()) == 1  # its heading
    assert "/run/scratch/" in Path(f"/proc/{server}/net/unix").read_text()


def test_a_command_gets_neither_roots_environment_nor_the_nodes_run_directory(sandbox, monkeypatch):
    monkeypatch.setenv("PGDATA", "/no/such/cluster")
    assert "PGDATA" not in sandbox.run(["env"])
    assert sandbox.run(["ls", "-A", "/run"]) == "scratch\n"


def test_a_server_that_cannot_start_is_quoted(sandbox):
    with pytest.raises(NodeError, match="sh failed: no room"):
        sandbox.serve(["sh", "-c", "echo no room; exit 1"], lambda: False)


@pytest.mark.parametrize(
    ("kill", "number"), [(os.kill, signal.SIGKILL), (os.killpg, signal.SIGKILL), (os.killpg, signal.SIGINT)]
)
def test_a_kill_leaves_no_process_and_no_file(program, place, tmp_path, kill, number):
    options = [
        "--profile=tiny",
        "--suites=applications",
        "--seconds=60",
        "--compare",
        place,
        "--output",
        tmp_path / "o",
    ]
    bench = subprocess.Popen([sys.executable, program, *options], start_new_session=True)
    try:
        until(lambda: list(place.glob(".pmem-bench-*/data/.s.PGSQL.5432")))
        until(lambda: "pgbench" in [status["Name"] for status in descendants(bench.pid).values()])
        started = descendants(bench.pid)
    finally:
        kill(bench.pid, number)
        bench.wait()
    assert "postgres" in [status["Name"] for status in started.values()]
    until(lambda: all(status_of(name).get("State", "Z").startswith("Z") for name in started))
    assert os.listdir(place) == ["kept"]


def test_what_a_power_cut_left_is_removed_and_nothing_that_only_looks_like_it(place):
    left, stuffed, strangers, link = (place / f".pmem-bench-{digit * 16}" for digit in "0123")
    for directory in (left, stuffed, strangers):
        directory.mkdir(mode=0o700)
        (directory / "data").mkdir()
    (stuffed / "notes").touch()
    os.chown(strangers, 1, 1)
    link.symlink_to(stuffed)
    remove_leftovers(str(place))
    assert set(place.iterdir()) == {place / "kept", stuffed, strangers, link}
