"""The manual's entry for each code that a report shows. The page carries each entry once, and links to it."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple, get_args

from ...explanations import catalogue
from ...explanations.entry import Explanation
from ..next_steps import ErrorKind
from ..outcomes.fleet import Cause, Fleet


class Meaning(NamedTuple):
    code: str
    kind: str  # cause or refusal; some words are both, with different entries
    explanation: Explanation

    @property
    def anchor(self) -> str:
        return f"meaning-{self.kind}-{self.code}"


@lru_cache(maxsize=1024)
def meaning_of(cause: Cause) -> Meaning | None:
    """None if there is no code, or if the code is of a later release."""
    if cause.check:
        kind, code, explanation = "cause", cause.code, catalogue.of_cause(cause.code)
    else:
        code = _reason_to_stop(cause)
        kind, explanation = "refusal", catalogue.of_refusal(code)
    return Meaning(code, kind, explanation) if explanation else None


def _reason_to_stop(cause: Cause) -> str:
    if cause.kind == "refused":
        return cause.code
    if cause.kind == "error":  # the code of a failed task is that task's name
        return cause.code if cause.code in get_args(ErrorKind) else "task-failed"
    return cause.kind if cause.kind in ("unreachable", "reboot-required") else ""


def meanings_in(fleet: Fleet) -> list[Meaning]:
    """A skipped check has a cause too, though it is in no group."""
    of_checks = {(check.status, check.id, check.cause) for outcome in fleet.outcomes for check in outcome.checks}
    causes = [*(Cause(*each) for each in of_checks), *(group.cause for group in fleet.groups)]
    return sorted(set(filter(None, map(meaning_of, causes))))
