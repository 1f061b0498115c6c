#!/usr/bin/env python3
"""The suite first-touch's loads beside IOR's, with the same parameters, in a directory that stands for the memory.

Needs a C compiler, and an IOR that was configured with --with-pmdk.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import quantiles
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
KIB, MIB = 1 << 10, 1 << 20
LENGTH = 64 * MIB
BLOCKS = (256, 4 * KIB, MIB)
OPERATIONS = ("write", "read")


class Way(NamedTuple):
    """A series of first-touch, and the IOR back end that it stands for."""

    api: str
    allocated: bool
    write: tuple[str, ...]
    read: tuple[str, ...]


WAYS = (
    Way("POSIX", False, ("--method", "pwrite", "--pattern", "grow"), ("--method", "pread")),
    Way("PMDK", True, ("--method", "stream"), ("--method", "copy")),
)


def run_probe(options: argparse.Namespace, way: Way, block: int) -> dict[str, float]:
    speeds = {}
    with tempfile.TemporaryFile(dir=options.directory) as file:
        if way.allocated:
            os.posix_fallocate(file.fileno(), 0, LENGTH)
        for operation, method in zip(OPERATIONS, (way.write, way.read)):
            command = [options.probe, "load", *method, "--once", "--block", str(block), "--milliseconds", "60000"]
            command += ["--worker", f"{options.cpu},{file.fileno()},0,{LENGTH}"]
            figures = json.loads(subprocess.check_output(command, pass_fds=[file.fileno()]))
            speeds[operation] = figures["operations"] * block / figures["seconds"]
    return speeds


def run_ior(options: argparse.Namespace, way: Way, block: int) -> dict[str, float]:
    """By the time of the transfers alone, as in the probe. IOR's own bandwidth also counts opening and closing."""
    with tempfile.TemporaryDirectory(dir=options.directory) as scratch:
        command = ["taskset", "-c", str(options.cpu), options.ior, "-a", way.api, "-F", "-w", "-r", "-t", str(block)]
        command += ["-b", str(LENGTH), "-o", f"{scratch}/ior", "-O", "summaryFormat=JSON"]
        # The PMDK back end refuses anything but persistent memory, and one MPI process needs no network.
        environment = {**os.environ, "PMEM_IS_PMEM_FORCE": "1", "UCX_TLS": "self"}
        output = subprocess.check_output(command, env=environment, text=True)
    times = re.findall(r'"wrRdTime": ([0-9.]+)', output)  # its JSON is not always well-formed
    return {operation: LENGTH / float(seconds) for operation, seconds in zip(OPERATIONS, times)}


def compare(options: argparse.Namespace, way: Way, block: int) -> None:
    """Who goes first alternates. The best runs are those that other work disturbed least."""
    pairs = []
    for repeat in range(options.repeats):
        order = (run_probe, run_ior) if repeat % 2 else (run_ior, run_probe)
        speeds = {runner: runner(options, way, block) for runner in order}
        pairs.append((speeds[run_probe], speeds[run_ior]))
    for operation in OPERATIONS:
        ours, theirs = ([side[operation] / 1e9 for side in sides] for sides in zip(*pairs))
        low, ratio, high = quantiles((a / b for a, b in zip(ours, theirs)), n=4, method="inclusive")
        best = f"{max(ours):.2f} | {max(theirs):.2f} | {max(ours) / max(theirs):.2f}"
        print(f"| {way.api} | {operation} | {block} | {best} | {ratio:.2f} | {low:.2f} to {high:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ior", help="the path of the program")
    parser.add_argument("directory", help="where both write, such as a tmpfs")
    parser.add_argument("--repeats", type=int, default=15, choices=range(2, 100), metavar="N")
    options = parser.parse_args()
    options.cpu = max(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as built:
        subprocess.run([sys.executable, ROOT / "validation" / "build.py", "--output", built], check=True)
        options.probe = f"{built}/work/probe"
        print(
            "| IOR's API | operation | block, B | probe's best, GB/s | IOR's best | ratio | median ratio | quartiles |"
        )
        print("|---" * 8 + "|")
        for way in WAYS:
            for block in BLOCKS:
                compare(options, way, block)


if __name__ == "__main__":
    main()
