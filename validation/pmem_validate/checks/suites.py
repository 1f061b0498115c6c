"""The Bats checks: the recipe's suite, and a site's own files."""

from __future__ import annotations

import os
import re
from typing import Callable, Iterable, Iterator, NamedTuple, Sequence, cast

from ....plugins.module_utils.base.commands import attempt, find_tool
from ....plugins.module_utils.base.errors import NodeError
from ....plugins.module_utils.contracts.causes import Cause
from ....plugins.module_utils.contracts.checks import (
    NODE,
    RECIPE_CHECKS,
    SITE_PREFIX,
    CheckId,
    Result,
    SiteCheck,
    Status,
)
from ....plugins.module_utils.layout.certifying import suggestion
from ...common.bundle import read_bundled
from ..jobs import Job, single
from ..options import Options
from ..probe import explain
from ..result import CouldNotRun, Finding, missing_tool, passed, skipped, timed_out
from ..targets import Target

_TEST_LINE = re.compile(r"(not )?ok \d+ (.*?)(?: in (\d+)ms)?(?: # (skip|timeout)\b ?(.*))?")
_FINDING = "# finding\x1f"
_REMEDY = "remedy: "
_TIMED_OUT = (124, 137)
_GRACE_SECONDS = 10  # for run.sh to end the suite and clean up
_MOUNTS_A_TIMEOUT = 10
_PASSIVE = skipped("passive", "Bats writes temporary files, and --passive writes nothing")


class Test(NamedTuple):
    name: str
    status: Status
    reason: str
    seconds: float
    output: list[str]


def jobs(targets: Sequence[Target], options: Options) -> Iterator[Job]:
    mounted = [target for target in targets if target.mount and not target.nothing_to_measure]
    subjects: list[tuple[CheckId, str]] = [
        (check, target.title) for check in RECIPE_CHECKS if options.wants(check) for target in mounted
    ]
    seconds = options.timeout * (1 + len(mounted) // _MOUNTS_A_TIMEOUT)
    environment = [
        "DAXREADY_MOUNTS=" + "\n".join(target.title for target in mounted),
        "DAXREADY_DAX_MOUNTS=" + "\n".join(target.title for target in mounted if target.wants_dax),
        "DAXREADY_DEVDAX=" + "\n".join(t.device for t in targets if not t.mount and not t.nothing_to_measure),
    ]

    def recipe() -> Iterator[Finding]:
        suite = read_bundled("validation/bats/recipe.bats").decode()
        return recipe_findings(_run_bats("-", environment, seconds, suite), subjects)

    def site_job(check: CheckId, path: str) -> Job:
        return job([(check, path)], lambda: site_findings(check, path, _run_bats(path, environment, seconds)))

    def job(pairs: list[tuple[CheckId, str]], work: Callable[[], Iterable[Finding]]) -> Job:
        skips = [Finding(check, target, _PASSIVE) for check, target in pairs]
        return Job(pairs, (lambda: skips) if options.passive else work, seconds + 2 * _GRACE_SECONDS)

    if subjects:
        yield job(subjects, recipe)
    try:
        files = _site_files(options.site_checks)
    except CouldNotRun as error:
        unreadable = error.result
        yield single(SiteCheck(f"{SITE_PREFIX}checks"), options.site_checks, lambda: unreadable, seconds)
        return
    yield from (site_job(check, path) for check, path in files.items() if options.wants(check))
    for check in options.only:
        if check.startswith(SITE_PREFIX) and check not in files:
            yield _no_such_file(SiteCheck(check), list(files), options)


def _no_such_file(check: CheckId, known: list[str], options: Options) -> Job:
    summary = f"{options.site_checks} has no {check[len(SITE_PREFIX) :]}.bats"
    return single(
        check, NODE, lambda: Result("error", "no-such-check", summary, suggestion(check, known)), options.timeout
    )


def _site_files(directory: str) -> dict[SiteCheck, str]:
    try:
        names = sorted(name for name in os.listdir(directory) if name.endswith(".bats") and name[0] != ".")
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise explain(f"list {directory}", error.errno, directory) from None
    return {
        SiteCheck(SITE_PREFIX + name[: -len(".bats")]): os.path.abspath(os.path.join(directory, name)) for name in names
    }


def _run_bats(suite: str, environment: list[str], seconds: float, text: str = "") -> str:
    if not find_tool("bats"):
        raise missing_tool("bats", "bats")
    script = read_bundled("validation/bats/run.sh").decode()
    # In a session of its own, so that it still cleans up when the validator's process group is killed.
    command = ["env", *environment, "setsid", "--wait", "sh", "-c", script, "run.sh", f"{seconds:g}", suite]
    try:
        completed = attempt(command, seconds + _GRACE_SECONDS, text)
    except NodeError:
        raise timed_out(seconds) from None
    if completed.status in _TIMED_OUT:
        raise timed_out(seconds)
    return completed.stdout + completed.stderr


def parse_tap(output: str) -> list[Test]:
    """Raises CouldNotRun unless every planned test ran."""
    tests: list[Test] = []
    for line in output.split("\n"):
        match = _TEST_LINE.fullmatch(line)
        if match:
            status: Status = "fail" if match[1] else "skip" if match[4] == "skip" else "pass"
            tests.append(Test(match[2], status, match[5] or "", int(match[3] or 0) / 1000, []))
        elif tests and line.startswith("# ") and not line.startswith(_FINDING):
            tests[-1].output.append(line[2:])
    plan = re.search(r"^1\.\.(\d+)$", output, re.MULTILINE)
    if not tests or not plan or int(plan[1]) != len(tests):
        said = " ".join(output.split())[-300:] or "nothing"
        raise CouldNotRun(
            "suite-broken", f"Bats ran no tests, or not all: {said}", "Run the file with bats to see why."
        )
    return tests


def recipe_findings(output: str, subjects: Sequence[tuple[CheckId, str]]) -> Iterator[Finding]:
    """A test is a check; it prints one finding for each mount."""
    tests = {test.name: test for test in parse_tap(output)}
    results: dict[tuple[str, str], Result] = {}
    for line in output.split("\n"):
        if line.startswith(_FINDING):
            name, target, status, cause, summary, remedy = line[len(_FINDING) :].split("\x1f")
            results[name, target] = Result(cast(Status, status), cast(Cause, cause) or None, summary, remedy or None)
    for check, target in subjects:
        summary = f"the test gave no finding: {' '.join(tests[check].output)}"
        silent = Result("error", "suite-broken", summary, "Run validation/bats/recipe.bats with bats to see why.")
        yield Finding(check, target, results.get((check, target), silent), tests[check].seconds)


def site_findings(check: CheckId, path: str, output: str) -> Iterator[Finding]:
    for test in parse_tap(output):
        said = [line for line in test.output if not line.startswith(_REMEDY)]
        remedy = next((line[len(_REMEDY) :] for line in test.output if line.startswith(_REMEDY)), f"See {path}.")
        if test.status == "fail":
            result = Result(
                "fail", "site-check", said[-1].strip() if said else "failed", remedy, {"output": said[-50:]}
            )
        else:
            result = skipped("site-skip", test.reason or "skipped") if test.status == "skip" else passed("passed")
        yield Finding(check, test.name, result.showing({"file": path}), test.seconds)
