"""Runs the long tests, a few groups at a time, and ends with one table.

Each group's result and output are kept for the state of the checkout. So a second run does only what has not passed.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Iterator, NamedTuple, Sequence

ROOT = Path(__file__).resolve().parent.parent
RESULTS = ROOT / "build/test-full"
HOST = "host"
_HOST_TARGETS = {
    "adversary": "test-adversary",
    "goals": "test-goals",
    "applications": "test-applications",
    "mutants": "mutants",
}
_OWN_RELEASES = {"cxl": "13", "local": "12"}  # by the first word of a group whose node always runs that release
_NEED_THE_MACHINE = ("fleet",)  # they start several guests


class Job(NamedTuple):
    group: str
    where: str  # HOST, or a Debian release

    @property
    def command(self) -> list[str]:
        if self.where == HOST:
            return ["make", _HOST_TARGETS[self.group], "JOBS=1"]
        return ["env", f"DAXREADY_DEBIAN={self.where}", "tests/lab/run", self.group]


class Result(NamedTuple):
    passed: bool
    seconds: float


class Results:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        directory.mkdir(parents=True, exist_ok=True)

    def path(self, job: Job, ending: str) -> Path:
        return self.directory / f"{job.group}-{job.where}.{ending}"

    def of(self, job: Job) -> Result | None:
        path = self.path(job, "json")
        return Result(**json.loads(path.read_text())) if path.exists() else None

    def has_passed(self, job: Job) -> bool:
        result = self.of(job)
        return bool(result and result.passed)

    def run(self, job: Job) -> None:
        """A job that is killed leaves no result."""
        started = time.monotonic()
        self.path(job, "json").unlink(missing_ok=True)
        with self.path(job, "log").open("w") as log:
            status = subprocess.call(job.command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        if state_of_checkout() != self.directory.name:
            print(f"{job.group} ({job.where}): the checkout has changed meanwhile, so the result doesn't count.")
            return
        result = Result(status == 0, time.monotonic() - started)
        self.path(job, "new").write_text(json.dumps(result._asdict()))
        self.path(job, "new").replace(self.path(job, "json"))
        print(f"{job.group} ({job.where}): {_cell(result)}", *[self.path(job, "log")] * bool(status), flush=True)


def state_of_checkout() -> str:
    """The commit, and a checksum of whatever differs from it."""

    def git(*arguments: str) -> bytes:
        return subprocess.check_output(["git", *arguments], cwd=ROOT)

    new = git("ls-files", "--others", "--exclude-standard", "-z").split(b"\0")[:-1]
    changes = git("diff", "--binary", "HEAD") + b"".join(name + (ROOT / name.decode()).read_bytes() for name in new)
    commit = git("rev-parse", "--short=12", "HEAD").decode().strip()
    return f"{commit}-{hashlib.sha256(changes).hexdigest()[:8]}" if changes else commit


def jobs_for(groups: Sequence[str], releases: Sequence[str]) -> Iterator[Job]:
    scenarios = sorted(path.stem for path in ROOT.glob("tests/lab/*/*.bats"))
    for group in groups:
        if group not in ("all", *_HOST_TARGETS, *scenarios):
            raise SystemExit(f"There is no group {group}. The groups are: {' '.join((*_HOST_TARGETS, *scenarios))}")
    yield from (Job(group, HOST) for group in _HOST_TARGETS if {group, "all"} & set(groups))
    own = {group: _OWN_RELEASES.get(group.partition("-")[0]) for group in scenarios if {group, "all"} & set(groups)}
    yield from (Job(group, release) for release in releases for group in own if not own[group])
    yield from (
        Job(group, release) for group, release in own.items() if release and (group in groups or release in releases)
    )


def table(jobs: Sequence[Job], results: Results) -> Iterator[str]:
    columns = list(dict.fromkeys(job.where for job in jobs))
    yield f"| group | {' | '.join(where if where == HOST else f'Debian {where}' for where in columns)} |"
    yield "|---" * (len(columns) + 1) + "|"
    for group in dict.fromkeys(job.group for job in jobs):
        cells = (_cell(results.of(Job(group, where))) if Job(group, where) in jobs else "" for where in columns)
        yield f"| {group} | {' | '.join(cells)} |"
    minutes = sum(result.seconds for result in map(results.of, jobs) if result) / 60
    yield f"\n{sum(map(results.has_passed, jobs))} of {len(jobs)} passed, in {minutes:.0f} minutes added up."
    yield f"Their output is in {results.directory}"


def _cell(result: Result | None) -> str:
    return f"{'passed' if result.passed else 'FAILED'}, {result.seconds:.0f} s" if result else "not run"


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--groups", nargs="+", default=["all"])
    parser.add_argument("--debian", nargs="+", choices=("11", "12", "13"), default=["11", "12", "13"])
    parser.add_argument("--at-once", type=int, default=2, help="each needs about one core, and up to 10 GiB of memory")
    parser.add_argument("--show", action="store_true", help="run nothing, and show the table")
    options = parser.parse_args(arguments)
    jobs, results = list(jobs_for(options.groups, options.debian)), Results(RESULTS / state_of_checkout())
    missing = [job for job in jobs if not options.show and not results.has_passed(job)]
    with ThreadPoolExecutor(options.at_once) as pool:
        list(pool.map(results.run, [job for job in missing if job.group not in _NEED_THE_MACHINE]))
    for job in missing:
        if job.group in _NEED_THE_MACHINE:
            results.run(job)
    print(*table(jobs, results), sep="\n")
    return 0 if all(map(results.has_passed, jobs)) else 1


if __name__ == "__main__":
    sys.exit(main())
