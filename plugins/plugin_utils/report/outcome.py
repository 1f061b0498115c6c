"""What became of one host in this run, decided from its facts."""

from __future__ import annotations

from typing import Any, Literal, Mapping, NamedTuple, Sequence, get_args

from ...module_utils.base.quoting import quoted
from ...module_utils.contracts.causes import StopState
from ...module_utils.contracts.certificate import SCHEMA
from ...module_utils.contracts.checks import (
    BLOCKING_STATUSES,
    NODE,
    STATUSES,
    Check,
    Result,
    Status,
    as_check,
    verdict_of,
)
from .text import one_line, shorten

# Worst first. "ok" is a host without trouble in a run that certifies nothing.
HostVerdict = Literal[
    "failed", "error", "unreachable", "refused", "incomplete", "drifted", "reboot-required", "certified", "ok"
]
HOST_VERDICTS: tuple[HostVerdict, ...] = get_args(HostVerdict)
_STOP_STATES: tuple[StopState, ...] = get_args(StopState)
# The message of a refusal or an error holds its own.
_WAY_FORWARD = {
    "unreachable": "Check the node's power, network and SSH login, then run the playbook again.",
    "reboot-required": "Reboot the node, then run the playbook again.",
}
_NO_RESULT = "The run ended with neither a certificate nor a failure for this node."
_NO_PLAN = "The run ended with neither a plan nor a failure for this node."
DRIFT_REMEDY = "Run site.yml to take these steps. If the node is right as it is, change the inventory instead."


class CheckRow(NamedTuple):
    """A check as the report shows it. A newer validator may give ids and causes that this release doesn't know."""

    id: str
    status: Status
    summary: str
    target: str = ""
    cause: str = ""
    remedy: str = ""
    evidence: Mapping[str, Any] = {}
    seconds: float = 0.0

    @property
    def title(self) -> str:
        return f"{self.id} {self.target}".rstrip()

    @property
    def is_finding(self) -> bool:
        return self.status in ("fail", "error", "warn")


class Stop(NamedTuple):
    """Why a host left the play early, where no check says it."""

    state: StopState
    message: str

    @property
    def remedy(self) -> str:
        return _WAY_FORWARD.get(self.state, "")


class Unmeasured(NamedTuple):
    """A mounted filesystem on persistent memory that the certificate doesn't vouch for."""

    mount: str
    device: str
    reason: str

    @property
    def sentence(self) -> str:
        return f"{self.mount} ({self.device}) was not measured: {self.reason}"


class Outcome(NamedTuple):
    host: str
    verdict: HostVerdict
    checks: tuple[CheckRow, ...] = ()  # worst first
    stop: Stop | None = None
    certificate: Mapping[str, Any] | None = None
    benchmark: dict[str, Any] | None = None
    unmeasured: tuple[Unmeasured, ...] = ()
    # Only in a run that certifies nothing, from the node's last plan.
    steps: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def fails_the_play(self) -> bool:
        return self.verdict not in ("certified", "reboot-required", "ok")

    @property
    def reason(self) -> str:
        """Why the host isn't certified, in full."""
        lines = [self.stop.message] if self.stop else []
        if self.verdict == "drifted":
            lines += ["site.yml would:", *(f"  - {one_line(step)}" for step in self.steps)]
        for check in self.checks:
            if check.status in BLOCKING_STATUSES:
                lines.append(f"{one_line(check.title)}: {check.summary}")
                if check.remedy:
                    lines.append(f"  Remedy: {check.remedy}")
        return "\n".join(lines)

    def document(self, time: str) -> Mapping[str, Any]:
        """The contents of HOST.json."""
        if self.certificate:
            return self.certificate
        of_plan = {"steps": self.steps, "warnings": self.warnings} if self.verdict in ("drifted", "ok") else {}
        return {
            "schema": SCHEMA,
            "host": self.host,
            "verdict": self.verdict,
            "time": time,
            "message": self.reason,
            "checks": [],
            **of_plan,
        }


def in_words(verdict: str) -> str:
    return verdict.replace("-", " ")


def uncertified_outcome(host: str, failure: Any, plan: Mapping[str, Any] | None = None) -> Outcome:
    """For a run that certifies nothing, where only a failure counts."""
    if failure:
        stop = _read_stop(failure)
        return Outcome(host, stop.state, stop=stop)
    steps, warnings = (tuple(map(str, (plan or {}).get(key) or ())) for key in ("steps", "warnings"))
    return Outcome(host, "ok", steps=steps, warnings=warnings)


def drift_outcome(host: str, failure: Any, plan: Mapping[str, Any] | None) -> Outcome:
    """A node that was never planned must not pass for one whose plan is empty."""
    is_planned = plan is not None and "steps" in plan
    outcome = uncertified_outcome(host, failure or (None if is_planned else _NO_PLAN), plan)
    return outcome._replace(verdict="drifted") if outcome.steps else outcome


def decide(host: str, certificate: Any, failure: Any, added_checks: Sequence[Check] = ()) -> Outcome:
    """`added_checks` were judged on the controller. They join the certificate, and count for its verdict."""
    if not certificate:
        return uncertified_outcome(host, failure or _NO_RESULT)
    try:
        checks = [_read_check(entry) for entry in certificate["checks"]]
        node_verdict = verdict_of((check.status for check in checks), certificate["verdict"])
        unmeasured = tuple(_read_unmeasured(entry) for entry in certificate.get("unmeasured") or ())
    except (ArithmeticError, AttributeError, KeyError, TypeError, ValueError) as error:
        return uncertified_outcome(host, f"The node's certificate cannot be read: {quoted(error)}")

    # The validate role fails a host that isn't certified, and that failure only repeats the certificate.
    stop = _read_stop(failure) if failure and node_verdict == "certified" else None
    if node_verdict != "certified" and not any(check.status in BLOCKING_STATUSES for check in checks):
        stop = Stop("error", f"The certificate says {certificate['verdict']}, and no check says why.")
    checks += map(_read_check, added_checks)
    verdict: HostVerdict = verdict_of((check.status for check in checks), node_verdict)
    amended = {**certificate, "verdict": verdict, "checks": [*certificate["checks"], *added_checks]}
    if stop and verdict == "certified":
        verdict = stop.state
        amended.update(verdict="incomplete", checks=[*amended["checks"], _unfinished_run(stop)])
    worst_first = tuple(sorted(checks, key=lambda check: STATUSES.index(check.status)))
    return Outcome(host, verdict, worst_first, stop, amended, unmeasured=unmeasured)


def _read_unmeasured(entry: Mapping[str, Any]) -> Unmeasured:
    return Unmeasured(str(entry["mount"]), str(entry["device"]), str(entry["reason"]))


def _read_check(entry: Mapping[str, Any]) -> CheckRow:
    if entry["status"] not in STATUSES:
        raise ValueError(f"unknown status {entry['status']}")
    texts = {key: str(entry.get(key) or "") for key in ("summary", "target", "cause", "remedy")}
    return CheckRow(
        id=str(entry["id"]),
        status=entry["status"],
        evidence=dict(entry.get("evidence") or {}),
        seconds=float(entry.get("seconds") or 0),
        **texts,
    )


def _read_stop(failure: Any) -> Stop:
    if not isinstance(failure, Mapping):
        return Stop("error", str(failure))
    state: StopState = failure["state"] if failure.get("state") in _STOP_STATES else "error"
    message = failure.get("message") or "A task failed without a message."
    text = "\n".join(map(str, message)) if isinstance(message, list) else str(message)
    return Stop(state, text)


def _unfinished_run(stop: Stop) -> Check:
    """Keeps HOST.json from saying "certified" of a node that was lost or failed after its validation."""
    summary = f"After validation: {shorten(stop.message, 500)}"
    return as_check("playbook", NODE, Result("error", stop.state, summary, stop.remedy or None))
