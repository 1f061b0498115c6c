"""daxready-boot, which systemd runs to set up again what the kernel forgets at a reboot."""

from __future__ import annotations

import argparse
import sys
from contextlib import contextmanager
from functools import partial
from typing import Any, Callable, Iterator, Mapping, Sequence

from ...adapters.boot import jobs
from ...adapters.mounts import fstab
from ...apply.gate import Gate
from ...base.errors import NodeError
from ...model.node import Node
from ...regions.cxl import boot as boot_cxl
from .. import unfinished
from ..locking import locked
from . import ram_job


@contextmanager
def _turn(seconds: float) -> Iterator[Gate]:
    with locked("boot", seconds):
        yield Gate(Node(fstab=fstab.read(()), unfinished=unfinished.read(Node())), "boot")


# Each takes its stored settings and the seconds to wait for devices, and returns what it could not do.
JOBS: Mapping[str, Callable[[Any, int], list[str]]] = {
    "cxl": partial(boot_cxl.start, turn=_turn),
    "ram": ram_job.start,
}
AT_SHUTDOWN: Mapping[str, Callable[[], None]] = {"cxl": partial(boot_cxl.stop, _turn), "ram": ram_job.stop}


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="daxready-boot",
        description="Set up the CXL regions or the system RAM again after a reboot. systemd runs this.",
    )
    parser.add_argument("job", choices=sorted(JOBS))
    parser.add_argument("--wait", type=int, default=0, metavar="SECONDS", help="how long to wait for the devices")
    parser.add_argument("--stop", action="store_true", help="run the job's shutdown steps instead")
    options = parser.parse_args(arguments)
    try:
        problems = _run(options.job, options.wait, options.stop)
    except (NodeError, OSError) as error:
        problems = [str(error)]
    sys.stderr.writelines(f"{problem}\n" for problem in problems)
    return 1 if problems else 0


def _run(job: str, wait: int, stop: bool) -> list[str]:
    settings = jobs.read_settings().get(job)
    if settings is None:
        return []
    if not stop:
        return JOBS[job](settings, wait)
    if job in AT_SHUTDOWN:
        AT_SHUTDOWN[job]()
    return []
