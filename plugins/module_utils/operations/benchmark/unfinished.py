"""What other operations see of a benchmark that is running, whether a playbook or the operator has started it."""

from __future__ import annotations

import fcntl
import os
from contextlib import contextmanager, suppress
from typing import Iterator

from ...base.files import read_attribute
from ...base.job import Job
from ...model.node import Node
from ...model.refusal import Refusal
from ...model.unfinished import Unfinished

BENCHMARK = Job("/run/daxready-benchmark.pid")


@contextmanager
def announced() -> Iterator[None]:
    """For pmem-bench, once it has the node's lock."""
    with open(os.open(BENCHMARK.pid_file, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
        file.write(f"{os.getpid()}\n")
        file.flush()
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def read(_node: Node) -> Iterator[Unfinished]:
    """Others first wait for the lock, because a quick benchmark soon ends."""
    with suppress(PermissionError):  # only root can disturb it
        if BENCHMARK.is_running:
            pid = read_attribute(BENCHMARK.pid_file)
            remedy = f"Wait for it, or stop it with `kill {pid}`. What it has measured is kept."
            refusal = Refusal("benchmark-running", "A benchmark is running on this node.", remedy)
            yield Unfinished("benchmark", refusal, frozenset({"start"}))
