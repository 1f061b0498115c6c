#!/usr/bin/env python3
"""The probe's fenced streaming writes on this CPU, as ratios to libpmem's pmem_memcpy and to fio's libpmem engine.

All three write sequentially to the same files in DRAM, one a thread. Needs a C compiler, libpmem-dev and fio.
"""

from __future__ import annotations

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median, quantiles
from typing import Callable, NamedTuple, Sequence

ROOT = Path(__file__).resolve().parent.parent
KIB, MIB = 1 << 10, 1 << 20
LENGTH = 128 * MIB
BLOCKS = (256, KIB, 4 * KIB, 64 * KIB, 256 * KIB, 2 * MIB)
FIO_BLOCKS = (256, 4 * KIB)  # with no aim: the ratio only shows fio's overhead on the CPU at hand


class Case(NamedTuple):
    programs: Path
    workers: Sequence[tuple[int, int]]  # a CPU and a descriptor
    block: int
    milliseconds: int

    def output(self, *command: object, **settings: str) -> str:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PMEM_")}
        return subprocess.check_output(
            list(map(str, command)),
            pass_fds=[descriptor for _, descriptor in self.workers],
            env={**environment, **settings},
            text=True,
        )


def probe(case: Case) -> float:
    command = [case.programs / "work" / "probe", "load", "--method", "stream", "--prefault"]
    workers = [word for cpu, descriptor in case.workers for word in ("--worker", f"{cpu},{descriptor},0,{LENGTH}")]
    figures = json.loads(case.output(*command, "--block", case.block, "--milliseconds", case.milliseconds, *workers))
    return float(figures["operations"] * case.block / figures["seconds"])


def libpmem(case: Case) -> float:
    workers = [number for worker in case.workers for number in worker]
    return float(case.output(case.programs / "loop", case.block, case.milliseconds, LENGTH, *workers))


def fio(case: Case, *tuning: str) -> float:
    options = ["--output-format=json", "--ioengine=libpmem", "--direct=1", "--sync=1", "--rw=write", "--thread"]
    options += [f"--bs={case.block}", f"--size={LENGTH}", "--group_reporting", "--time_based", *tuning]
    # The ramp is there to take the page faults.
    options += [f"--runtime={case.milliseconds}ms", "--ramp_time=700ms"]
    for cpu, descriptor in case.workers:
        options += [f"--name=cpu{cpu}", f"--cpus_allowed={cpu}", f"--filename=/proc/self/fd/{descriptor}"]
    # Only here is it right to pass DRAM off as persistent memory: the engine refuses anything else.
    output = case.output("fio", *options, PMEM_IS_PMEM_FORCE="1")
    return float(json.loads(output[output.index("{") :])["jobs"][0]["write"]["bw_bytes"])


def fio_untimed(case: Case) -> float:
    return fio(case, "--gtod_reduce=1")


def compare(case: Case, rival: Callable[[Case], float], aim: float | None, repeats: int) -> str:
    """Who goes first alternates. The ratio is the median over the pairs, and its spread their quartiles."""
    pairs = []
    for repeat in range(repeats):
        speeds = {runner: runner(case) for runner in ((probe, rival) if repeat % 2 else (rival, probe))}
        pairs.append((speeds[probe], speeds[rival]))
    low, ratio, high = quantiles((ours / theirs for ours, theirs in pairs), n=4, method="inclusive")
    ours, theirs = (median(speeds) / 1e9 for speeds in zip(*pairs))
    verdict = (
        "" if aim is None else f"{aim:g}: {'met' if ratio >= aim else 'within spread' if high >= aim else 'MISSED'}"
    )
    cells = (rival.__name__, case.block, len(case.workers), f"{ours:.2f}", f"{theirs:.2f}", f"{ratio:.2f}")
    return f"| {' | '.join(map(str, cells))} | {low:.2f} to {high:.2f} | {verdict} |"


def build(directory: Path) -> None:
    subprocess.run([sys.executable, ROOT / "validation" / "build.py", "--output", directory], check=True)
    flags = ["-std=c11", "-D_GNU_SOURCE", "-O2", "-Wall", "-Wextra", "-Werror", "-pthread"]
    files = [f"-o{directory / 'loop'}", str(ROOT / "benchmarks" / "pmem_memcpy_loop.c"), "-lpmem"]
    subprocess.run([*shlex.split(os.environ.get("CC") or "cc"), *flags, *files], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=9, choices=range(2, 100), metavar="N")
    parser.add_argument("--milliseconds", type=int, default=200)
    parser.add_argument("--only", choices=("libpmem", "fio"))
    options = parser.parse_args()
    workers = [(cpu, os.memfd_create("backing")) for cpu in sorted(os.sched_getaffinity(0))[:2]]
    for _, descriptor in workers:
        os.posix_fallocate(descriptor, 0, LENGTH)
    rounds: list[tuple[Callable[[Case], float], int, float | None]] = []
    if options.only != "fio":
        rounds += [(libpmem, block, 1.0) for block in BLOCKS]
    if options.only != "libpmem":
        rounds += [(rival, block, None) for rival in (fio, fio_untimed) for block in FIO_BLOCKS]
    with tempfile.TemporaryDirectory() as directory:
        build(Path(directory))
        print("| beside | block, B | threads | probe, GB/s | rival, GB/s | ratio | quartiles | aim |")
        print("|---" * 8 + "|")
        for rival, block, aim in rounds:
            for threads in range(1, len(workers) + 1):
                case = Case(Path(directory), workers[:threads], block, options.milliseconds)
                print(compare(case, rival, aim, options.repeats), flush=True)


if __name__ == "__main__":
    main()
