"""Times scanning and zeroing against dd, blkdiscard, cmp and daxio: in this machine's memory, and on a lab guest."""

from __future__ import annotations

import argparse
import sys
import tempfile

from .guest import ROOT, output_of, running

_CONTEST, _PROGRAM = ROOT / "benchmarks/bulk_contest.py", ROOT / "build/pmem-validate"
_GIB = 1 << 30
_NAMESPACES = """
ndctl create-namespace --region=region0 --mode=raw --size=1G >/dev/null
ndctl create-namespace --region=region1 --mode=devdax --size=1200M >/dev/null
udevadm settle; ls /dev/pmem0* /dev/dax1*
"""


def on_host(repeats: int) -> list[str]:
    """A file in tmpfs. O_DIRECT on it needs Linux 6.6."""
    with tempfile.NamedTemporaryFile(dir="/dev/shm") as file:
        file.truncate(2 * _GIB)
        contest = (sys.executable, str(_CONTEST), str(_PROGRAM))
        return [output_of(*contest, kind, file.name, str(2 * _GIB), str(repeats)) for kind in ("block", "mapped")]


def on_guest(repeats: int) -> list[str]:
    with running("bulk", "--with", "pmdk") as guest:
        guest.blank(labelled=True)
        for path in (_CONTEST, _PROGRAM):
            guest.copy(path, f"/root/{path.name}")
        devices = dict(zip(("mapped", "block"), guest.run(_NAMESPACES).split()))
        contest = f"python3 /root/{_CONTEST.name} /root/{_PROGRAM.name}"
        return [guest.run(f"{contest} {kind} {devices[kind]} {_GIB} {repeats}") for kind in ("block", "mapped")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", choices=("host", "guest"))
    options = parser.parse_args()
    output_of(sys.executable, str(ROOT / "validation/build.py"))
    print("| where | device | work | daxready, GB/s | others, GB/s | times the fastest | two dd, GB/s |")
    print("|---|---|---|---|---|---|---|")
    for where, measure in (("host", on_host), ("guest", on_guest)):
        for row in "".join(measure(options.repeats)).splitlines() if options.only in (None, where) else ():
            print(f"| {where} | {row}", flush=True)


if __name__ == "__main__":
    main()
