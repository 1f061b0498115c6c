"""From all that was seen after the reboot to one result of survives-reboot for each target."""

from __future__ import annotations

from typing import Final, Iterable, Iterator, Sequence

from ....plugins.module_utils.contracts.causes import Cause
from ....plugins.module_utils.contracts.checks import NODE, Result
from ...common.text import timestamp
from ..facts import Facts
from ..options import Options
from ..result import Finding, passed, skipped, worst_of
from ..targets import select
from .notes import Trial
from .storing import gets_pattern, title_of

CHECK: Final = "survives-reboot"
_AGAIN = "Run acceptance.yml again."


def results_of(trial: Trial | None, facts: Facts, options: Options) -> Iterator[tuple[str, Result]]:
    if trial is None:
        remedy = f"{_AGAIN} If this happens again, check that /var/lib/daxready survives a reboot."
        yield (
            NODE,
            Result(
                "error",
                "no-pattern",
                "the node has no record of test patterns that were stored before the reboot",
                remedy,
            ),
        )
    elif facts.node.host.boot_id in (trial.boot_id, ""):
        yield (
            NODE,
            Result("fail", "not-rebooted", "the node has not rebooted since the test patterns were stored", _AGAIN),
        )
    elif trial.found is None:
        summary = "the node could not be checked, because it is still booting or can't be read"
        yield NODE, Result("error", "timed-out", summary, f"See `systemctl list-jobs`. {_AGAIN}")
    else:
        boots = {"boot_before": trial.boot_id, "boot_now": facts.node.host.boot_id}
        yield NODE, passed(f"it has booted since the test began, at {timestamp(trial.stored_at)}").showing(boots)
        yield from trial.found
        yield from _without_pattern(trial, facts, options)


def as_findings(results: Iterable[tuple[str, Result]]) -> list[Finding]:
    by_target: dict[str, list[Result]] = {}
    for target, result in results:
        by_target.setdefault(target, []).append(result)
    return [Finding(CHECK, target, _together(own), 0) for target, own in by_target.items()]


def _without_pattern(trial: Trial, facts: Facts, options: Options) -> Iterator[tuple[str, Result]]:
    """What the node has gained since the patterns were stored has proved nothing."""
    for target in select(facts, ()).targets:
        if title_of(target) in trial.seeds.values():
            continue
        if gets_pattern(target, facts, options):
            yield (
                title_of(target),
                Result("error", "no-pattern", "no test pattern was stored on it before the reboot", _AGAIN),
            )
        elif target.mount:
            cause: Cause = "read-only" if target.is_meant_read_only else "no-dax-wanted"
            yield (
                title_of(target),
                skipped(cause, "no test pattern, because it is meant to be read-only or without DAX"),
            )
        elif target.namespace.mode == "devdax" and not target.is_ram:
            yield title_of(target), skipped("not-scratch", "no test pattern, because it isn't named as scratch")


def _together(results: Sequence[Result]) -> Result:
    problems = [result for result in results if result.status not in ("pass", "skip")]
    return worst_of(problems or results) or results[0]
