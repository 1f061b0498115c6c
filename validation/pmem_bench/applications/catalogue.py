"""The six applications: how each is found, started in a sandbox, and made to sync every commit of one client."""

from __future__ import annotations

import glob
import importlib.util
import json
import os
import re
import sys
from abc import ABC, abstractmethod
from typing import Sequence

from ....plugins.module_utils.base import commands
from ....plugins.module_utils.base.errors import NodeError
from ....plugins.module_utils.base.units import MIB
from ...common.bundle import read_bundled
from ...common.probe_output import Load
from .embedded import KEYS, LMDB_LIBRARY, VALUE_BYTES
from .sandbox import INSIDE, START_SECONDS, USER, Sandbox

# Read at the start, since the program's file may be replaced during a run.
_CLIENT = read_bundled("validation/pmem_bench/applications/embedded.py").decode()


class Application(ABC):
    name: str
    engine: str  # what makes the load
    packages: str  # as Debian names them
    programs: tuple[str, ...] = ()
    room = 512 * MIB  # the most that it writes

    def is_installed(self) -> bool:
        return all(map(_system_program, self.programs))

    def start(self, sandbox: Sandbox) -> None:  # noqa: B027
        """Makes the database, and starts its server if it has one."""

    @abstractmethod
    def run(self, sandbox: Sandbox, seconds: int) -> Load:
        """Commits for about so long."""


class PostgreSQL(Application):
    name, engine, packages = "PostgreSQL", "pgbench", "postgresql"
    _CONNECTION = (f"--host={INSIDE}", f"--username={USER}")
    _SETTINGS = (
        *("listen_addresses=", f"unix_socket_directories={INSIDE}", "fsync=on", "synchronous_commit=on"),
        "max_wal_size=192MB",
        "dynamic_shared_memory_type=sysv",  # files in /dev/shm would outlive a kill
    )

    def is_installed(self) -> bool:
        return bool(self._directory())

    @staticmethod
    def _directory() -> str:
        """Distributions keep the server's programs out of PATH, in a directory for each version. The newest wins."""
        versioned = glob.glob("/usr/lib/postgresql*/bin") + glob.glob("/usr/lib/postgresql/*/bin")
        versioned += glob.glob("/usr/pgsql-*/bin")
        versioned.sort(key=lambda path: [int(number) for number in re.findall(r"\d+", path)], reverse=True)
        for directory in (*versioned, *commands.SYSTEM_PATH.split(":")):
            if all(
                os.access(f"{directory}/{name}", os.X_OK) for name in ("initdb", "postgres", "pg_isready", "pgbench")
            ):
                return directory
        return ""

    def start(self, sandbox: Sandbox) -> None:
        programs, data = self._directory(), f"{INSIDE}/cluster"
        sandbox.run([f"{programs}/initdb", "--no-sync", "--auth=trust", f"--username={USER}", data])
        is_ready = [f"{programs}/pg_isready", *self._CONNECTION, "--dbname=postgres"]
        sandbox.serve(
            [f"{programs}/postgres", "-D", data, *(f"--{setting}" for setting in self._SETTINGS)],
            lambda: sandbox.has(".s.PGSQL.5432") and sandbox.succeeds(is_ready),
        )
        sandbox.run([f"{programs}/pgbench", *self._CONNECTION, "--initialize", "--quiet", "postgres"])

    def run(self, sandbox: Sandbox, seconds: int) -> Load:
        pgbench = [f"{self._directory()}/pgbench", *self._CONNECTION, "--protocol=prepared", f"--time={seconds}"]
        # pgbench gives no percentile, but logs each transaction. The sandbox's /run is in memory.
        logged = [*pgbench, "--log", "--log-prefix=/run/log", "postgres"]
        output = sandbox.run(["sh", "-c", '"$@" && cat /run/log.*', "pgbench", *logged], START_SECONDS + seconds)
        latencies = [int(micro) * 1000 for micro in re.findall(r"^0 \d+ (\d+) ", output, re.MULTILINE)]
        rate = _number(r"tps = ([\d.]+) \((?:without initial|excluding) connection", output, "pgbench")
        return _of_latencies(latencies, len(latencies) / rate if rate else 0)


class RocksDB(Application):
    name, engine, packages = "RocksDB", "db_bench", "rocksdb-tools"
    programs = ("db_bench",)

    def run(self, sandbox: Sandbox, seconds: int) -> Load:
        load = ["--benchmarks=fillrandom", "--sync=1", f"--num={KEYS}", f"--value_size={VALUE_BYTES}"]
        options = [f"--db={INSIDE}/rocksdb", f"--duration={seconds}", "--histogram=1", "--compression_type=none"]
        output = sandbox.run(["db_bench", *load, *options], START_SECONDS + seconds)
        count = _number(r"Count: (\d+)", output, "db_bench")
        return {
            "operations": round(count),
            "seconds": count * _number(r"([\d.]+) micros/op", output, "db_bench") / 1e6,
            "mean_ns": _number(r"Average: ([\d.]+)", output, "db_bench") * 1e3,
            "p50_ns": _number(r"P50: ([\d.]+)", output, "db_bench") * 1e3,
            "p99_ns": _number(r"P99: ([\d.]+)", output, "db_bench") * 1e3,
        }


class Redis(Application):
    name, engine, packages = "Redis", "redis-benchmark", "redis-server and redis-tools"
    programs = ("redis-server", "redis-benchmark")
    _SOCKET = f"{INSIDE}/redis.sock"
    _TRIAL = 200

    def start(self, sandbox: Sandbox) -> None:
        private = ["--port", "0", "--unixsocket", self._SOCKET, "--dir", INSIDE]
        durable = ["--appendonly", "yes", "--appendfsync", "always", "--save", ""]
        sandbox.serve(["redis-server", *private, *durable], lambda: sandbox.has("redis.sock"))

    def run(self, sandbox: Sandbox, seconds: int) -> Load:
        """redis-benchmark counts requests, not seconds, so a short trial finds how many fit."""
        trial = self._set(sandbox, self._TRIAL, START_SECONDS)
        count = max(self._TRIAL, round(seconds * trial["operations"] / trial["seconds"]))
        return self._set(sandbox, count, START_SECONDS + seconds)

    def _set(self, sandbox: Sandbox, count: int, limit: float) -> Load:
        load = ["-t", "set", "-c", "1", "-n", str(count), "-r", str(KEYS), "-d", str(VALUE_BYTES)]
        output = sandbox.run(["redis-benchmark", "-s", self._SOCKET, "--csv", *load], limit)
        figures: Load = {"operations": count, "seconds": count / _number(r'"SET","([\d.]+)"', output, self.engine)}
        # Since Redis 6.2: the mean, the least, p50, p95 and p99, in milliseconds.
        latencies = re.search(r'"SET","[\d.]+"' + r',"([\d.]+)"' * 5, output)
        if latencies:
            figures["mean_ns"], figures["p50_ns"], figures["p99_ns"] = (float(latencies[n]) * 1e6 for n in (1, 3, 5))
        return figures


class MariaDB(Application):
    name, engine, packages = "MariaDB", "sysbench", "mariadb-server and sysbench"
    programs = ("mariadb-install-db", "mariadbd", "sysbench")
    _SOCKET = f"{INSIDE}/mariadb.sock"
    _SYSBENCH = ("sysbench", "oltp_write_only", "--db-driver=mysql", f"--mysql-socket={_SOCKET}")
    _DATABASE = ("--mysql-host=localhost", "--mysql-user=root", "--mysql-db=test")

    def start(self, sandbox: Sandbox) -> None:
        own = ["--no-defaults", f"--datadir={INSIDE}/mariadb"]  # the node's my.cnf names the node's database
        sandbox.run(["mariadb-install-db", *own, "--auth-root-authentication-method=normal", "--skip-name-resolve"])
        private = ["--skip-networking", f"--socket={self._SOCKET}"]
        sandbox.serve(
            ["mariadbd", *own, *private, "--innodb-flush-log-at-trx-commit=1"], lambda: sandbox.has("mariadb.sock")
        )
        sandbox.run([*self._SYSBENCH, *self._DATABASE, "prepare"])

    def run(self, sandbox: Sandbox, seconds: int) -> Load:
        command = [*self._SYSBENCH, *self._DATABASE, f"--time={seconds}", "--percentile=99", "run"]
        output = sandbox.run(command, START_SECONDS + seconds)
        return {
            "operations": round(_number(r"transactions: +(\d+)", output, "sysbench")),
            "seconds": _number(r"(?:total time|time elapsed): +([\d.]+)s", output, "sysbench"),
            "mean_ns": _number(r"avg: +([\d.]+)", output, "sysbench") * 1e6,
            "p99_ns": _number(r"99th percentile: +([\d.]+)", output, "sysbench") * 1e6,
        }


class _Embedded(Application):
    room = 128 * MIB

    def run(self, sandbox: Sandbox, seconds: int) -> Load:
        output = sandbox.run([_python(), "-I", "-S", "-c", _CLIENT, self.engine, str(seconds)], START_SECONDS + seconds)
        try:
            figures = json.loads(output[output.index("{") :])
        except ValueError:
            raise NodeError(f"the client's output can't be read: {output[:200]!r}") from None
        return _of_latencies(figures["latencies"], figures["seconds"])


class SQLite(_Embedded):
    name, engine, packages = "SQLite", "sqlite", "libsqlite3-0, and a Python with its module sqlite3"

    def is_installed(self) -> bool:
        return importlib.util.find_spec("_sqlite3") is not None


class LMDB(_Embedded):
    name, engine, packages = "LMDB", "lmdb", "liblmdb0"

    def is_installed(self) -> bool:
        try:
            importlib.import_module("ctypes").CDLL(LMDB_LIBRARY)
        except (ImportError, OSError):
            return False
        return True


APPLICATIONS = {each.engine: each for each in (PostgreSQL(), RocksDB(), Redis(), MariaDB(), SQLite(), LMDB())}


def _system_program(name: str) -> str | None:
    """Not from root's own PATH, whose directories the sandbox's user may be unable to enter."""
    paths = (f"{directory}/{name}" for directory in commands.SYSTEM_PATH.split(":"))
    return next((path for path in paths if os.access(path, os.X_OK)), None)


def _python() -> str:
    """The one that runs pmem-bench, unless that is in somebody's home."""
    own = os.path.realpath(sys.executable)
    return own if own.startswith("/usr/") else _system_program("python3") or own


def _number(pattern: str, output: str, program: str) -> float:
    match = re.search(pattern, output)
    if not match:
        raise NodeError(f"{program}'s output can't be read: {output[-200:]!r}")
    return float(match[1])


def _of_latencies(nanoseconds: Sequence[int], seconds: float) -> Load:
    if not nanoseconds:
        raise NodeError("not one commit finished in the time allowed")
    ordered = sorted(nanoseconds)
    return {
        "operations": len(ordered),
        "seconds": seconds,
        "mean_ns": sum(ordered) / len(ordered),
        "p50_ns": ordered[len(ordered) // 2],
        "p99_ns": ordered[len(ordered) * 99 // 100],
        "p999_ns": ordered[len(ordered) * 999 // 1000],
    }
