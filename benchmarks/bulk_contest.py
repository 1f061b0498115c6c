"""Times scanning and zeroing one device against the usual tools, and prints rows of a table. It overwrites the device.

bulk_speed.py runs this, here and on a guest. Usage: bulk_contest.py PROGRAM block|mapped DEVICE BYTES REPEATS
"""

from __future__ import annotations

import mmap
import os
import stat
import statistics
import subprocess
import sys
import time
from importlib import import_module
from typing import Any, Callable

_MIB = 1 << 20


class Contest:
    def __init__(self, kind: str, path: str, size: int) -> None:
        self._devices = import_module("daxready.plugins.module_utils.adapters.block.devices")
        self._sweep = import_module("daxready.plugins.module_utils.apply.sweep")
        self._is_mapped, self._path, self._size = kind == "mapped", path, size
        self._dd_reads = f"if={path} iflag=direct of=/dev/null"
        self._dd_zeroes = f"if=/dev/zero of={path} oflag=direct conv=notrunc"

    def _open(self) -> Any:
        if self._is_mapped:
            return self._devices.open_dax(self._path, self._size, writable=True)
        return self._devices.open_block(self._path, writable=True)

    def scan(self) -> None:
        with self._open() as device:
            if not self._sweep.is_zero(device):
                raise SystemExit(f"{self._path} is not zero")

    def zero(self) -> None:
        with self._open() as device:
            if self._sweep.zero(device):
                raise SystemExit(f"{self._path} could not be zeroed")

    def fill(self) -> None:
        data = b"x" * _MIB
        with open(self._path, "r+b", buffering=0) as file:
            target: Any = mmap.mmap(file.fileno(), self._size) if self._is_mapped else file
            for _piece in range(self._size // _MIB):
                target.write(data)
            if not self._is_mapped:
                os.fsync(file.fileno())

    def rivals(self, is_scan: bool) -> dict[str, str]:
        """`dd` only reads, and none of them reads back what it has written."""
        mode, dd = os.stat(self._path).st_mode, f"dd bs=1M count={self._size // _MIB} status=none"
        if stat.S_ISCHR(mode) and is_scan:  # into /dev/null, daxio would touch no byte
            return {"daxio into cmp": f"daxio -i {self._path} -l {self._size} | cmp -n {self._size} - /dev/zero"}
        if stat.S_ISCHR(mode):
            return {"daxio": f"daxio -z -o {self._path} -l {self._size}"}
        if is_scan:
            return {
                "cmp": f"cmp -n {self._size} {self._path} /dev/zero",
                "dd": f"{dd} {self._dd_reads}",
            }
        discard = {"blkdiscard -z": f"blkdiscard -f -z {self._path}"} if stat.S_ISBLK(mode) else {}
        return {"dd": f"{dd} {self._dd_zeroes}", **discard}

    def bandwidth(self, is_scan: bool) -> str:
        """Two dd side by side, each on one half."""
        half = self._size // _MIB // 2
        ends = f"{self._dd_reads} skip" if is_scan else f"{self._dd_zeroes} seek"
        return f"for at in 0 {half}; do dd bs=1M count={half} status=none {ends}=$at & done; wait"


def seconds_of(work: Callable[[], object] | str, prepare: Callable[[], object]) -> float:
    prepare()
    started = time.perf_counter()
    if isinstance(work, str):
        subprocess.run(work, shell=True, check=True, capture_output=True)
    else:
        work()
    return time.perf_counter() - started


def main(program: str, kind: str, path: str, size: str, repeats: str) -> None:
    sys.path.insert(0, program)
    contest = Contest(kind, path, int(size))
    contest.fill()
    for work, ours, prepare in (
        ("zero what is full", contest.zero, contest.fill),
        ("zero what is zero", contest.zero, lambda: None),
        ("scan", contest.scan, lambda: None),
    ):
        entrants: dict[str, Callable[[], object] | str] = {"daxready": ours, **contest.rivals(work == "scan")}
        if not stat.S_ISCHR(os.stat(path).st_mode):
            entrants["two dd"] = contest.bandwidth(work == "scan")
        rounds = [{name: seconds_of(each, prepare) for name, each in entrants.items()} for _ in range(int(repeats))]
        speeds = {name: int(size) / 1e9 / statistics.median(each[name] for each in rounds) for name in entrants}
        own, limit = speeds.pop("daxready"), f"{speeds.pop('two dd'):.1f}" if "two dd" in speeds else ""
        others = ", ".join(f"{name} {speed:.1f}" for name, speed in speeds.items())
        print(f"{kind} | {work} | {own:.1f} | {others} | {own / max(speeds.values()):.1f} | {limit} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
