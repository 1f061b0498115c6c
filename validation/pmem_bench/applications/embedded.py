"""A program that commits to SQLite or LMDB for a time, and prints its figures. Neither library ships a benchmark.

It runs by itself in the sandbox, as `python -c SOURCE sqlite|lmdb SECONDS`, so it imports nothing of daxready.
"""

from __future__ import annotations

import json
import os
import random
import sys
import time
from typing import Any, Callable

LMDB_LIBRARY = "liblmdb.so.0"
KEYS, VALUE_BYTES = 100_000, 100
Commit = Callable[[int, bytes], Any]


def open_sqlite() -> Commit:
    import sqlite3

    database = sqlite3.connect("bench.sqlite", isolation_level=None)  # each statement is a transaction
    database.execute("PRAGMA journal_mode=WAL")
    database.execute("PRAGMA synchronous=FULL")
    database.execute("CREATE TABLE IF NOT EXISTS pairs (key INTEGER PRIMARY KEY, value BLOB)")
    return lambda key, value: database.execute("REPLACE INTO pairs VALUES (?, ?)", (key, value))


def open_lmdb() -> Commit:
    from ctypes import CDLL, Structure, byref, c_char_p, c_size_t, c_uint, c_void_p

    class Bytes(Structure):
        _fields_ = (("size", c_size_t), ("data", c_char_p))

    lmdb = CDLL(LMDB_LIBRARY)
    lmdb.mdb_strerror.restype = c_char_p

    def require(error: int) -> None:
        if error:
            raise SystemExit(f"LMDB: {lmdb.mdb_strerror(error).decode()}")

    environment, transaction, table = c_void_p(), c_void_p(), c_uint()
    require(lmdb.mdb_env_create(byref(environment)))
    require(lmdb.mdb_env_set_mapsize(environment, c_size_t(128 << 20)))
    require(lmdb.mdb_env_open(environment, b".", 0, 0o600))  # with no flag, every commit is synced
    require(lmdb.mdb_txn_begin(environment, None, 0, byref(transaction)))
    require(lmdb.mdb_dbi_open(transaction, None, 0, byref(table)))
    require(lmdb.mdb_txn_commit(transaction))

    def commit(key: int, value: bytes) -> None:
        require(lmdb.mdb_txn_begin(environment, None, 0, byref(transaction)))
        pair = Bytes(8, key.to_bytes(8, "big")), Bytes(len(value), value)
        require(lmdb.mdb_put(transaction, table, byref(pair[0]), byref(pair[1]), 0))
        require(lmdb.mdb_txn_commit(transaction))

    return commit


def main(library: str, seconds: str) -> None:
    commit = {"sqlite": open_sqlite, "lmdb": open_lmdb}[library]()
    latencies: list[int] = []
    started = now = time.monotonic_ns()
    while now - started < float(seconds) * 1e9:
        # A new value each time: SQLite doesn't write a page that hasn't changed.
        key, value = random.randrange(KEYS), os.urandom(VALUE_BYTES)
        before = time.monotonic_ns()
        commit(key, value)
        now = time.monotonic_ns()
        latencies.append(now - before)
    print(json.dumps({"seconds": (now - started) / 1e9, "latencies": latencies}))


if __name__ == "__main__":
    main(*sys.argv[1:])
