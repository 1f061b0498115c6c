"""Runs checks side by side, each within a time limit, so that one that breaks or hangs costs only its own result."""

from __future__ import annotations

import threading
import time
from typing import Callable, Iterable, NamedTuple, Sequence, TypeVar

from ...plugins.module_utils.base.errors import NodeError
from ...plugins.module_utils.base.threads import map_in_threads
from ...plugins.module_utils.contracts.checks import CheckId, Result
from ...plugins.module_utils.model.refusal import Refused
from ...plugins.module_utils.operations import scratch
from .result import CouldNotRun, Finding, timed_out

T = TypeVar("T")
_MOST_THREADS = 16


class Job(NamedTuple):
    subjects: Sequence[tuple[CheckId, str]]  # the (check, target) pairs that get an error if the work can't be done
    work: Callable[[], Iterable[Finding]]
    seconds: float


def single(check: CheckId, target: str, work: Callable[[], Result], seconds: float) -> Job:
    return Job([(check, target)], lambda: [Finding(check, target, work())], seconds)


def within(seconds: float, work: Callable[[], T]) -> T:
    """A call that hangs in the kernel can't be interrupted, so it is left behind in its thread."""
    values: list[T] = []
    errors: list[Exception] = []

    def attempt() -> None:
        try:
            values.append(work())
        except Exception as error:
            errors.append(error)

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(seconds)
    if not values:
        raise errors[0] if errors else timed_out(seconds)
    return values[0]


def as_result(error: Exception) -> Result:
    if isinstance(error, CouldNotRun):
        return error.result
    if isinstance(error, Refused):
        return scratch.as_result(error.refusals[0])
    if isinstance(error, NodeError):
        return Result("error", "tool-failed", str(error), "Fix that, and run again.")
    remedy = "This is a bug in pmem-validate. Report it, with the certificate."
    return Result("error", "internal-error", f"the check crashed: {error!r}", remedy)


def run(job: Job) -> list[Finding]:
    started = time.monotonic()
    try:
        findings = within(job.seconds, lambda: list(job.work()))
    except Exception as error:
        findings = [Finding(check, target, as_result(error)) for check, target in job.subjects]
    seconds = time.monotonic() - started
    return [finding._replace(seconds=seconds) if finding.seconds is None else finding for finding in findings]


def run_lanes(lanes: Sequence[Sequence[Job]]) -> list[Finding]:
    """A lane's jobs run one after another, and the lanes side by side. The findings keep the lanes' order."""
    found = map_in_threads(lambda lane: [finding for job in lane for finding in run(job)], lanes, _MOST_THREADS)
    return [finding for findings in found for finding in findings]
