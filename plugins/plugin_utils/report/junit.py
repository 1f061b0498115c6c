"""The fleet as JUnit XML: a suite for each host, a case for each check. Written as text, which is much quicker."""

from __future__ import annotations

import json
from collections import Counter
from html import escape
from typing import Iterator, NamedTuple, Sequence

from .history.changes import Standing
from .outcomes.fleet import Fleet
from .outcomes.outcome import DRIFT_REMEDY, CheckRow, Outcome, in_words
from .text import counted, one_line, shorten, visible

_ELEMENT_FOR_STATUS = {"fail": "failure", "error": "error", "skip": "skipped"}
_ELEMENT_FOR_STOP = {"refused": "failure", "reboot-required": "skipped"}


class _Case(NamedTuple):
    name: str
    element: str = ""  # failure, error or skipped; empty for a pass
    message: str = ""
    text: str = ""
    output: str = ""
    seconds: float | None = None


def render_junit(fleet: Fleet, standing: Sequence[Standing] = ()) -> str:
    standing_of: dict[str, list[Standing]] = {}
    for each in standing:
        standing_of.setdefault(each.host, []).append(each)
    total: Counter[str] = Counter()
    lines = []
    for outcome in fleet.outcomes:
        cases = list(_cases(outcome, standing_of.get(outcome.host, ())))
        counts = Counter(case.element for case in cases)
        total += counts
        host = _attribute(outcome.host)
        lines += [
            f'  <testsuite name="{host}" hostname="{host}" timestamp="{_attribute(fleet.time)}" {_totals(counts)}>',
            f'    <properties><property name="verdict" value="{outcome.verdict}" /></properties>',
            *(_as_xml(case, host) for case in cases),
            "  </testsuite>",
        ]
    head = ['<?xml version="1.0" encoding="UTF-8"?>', f'<testsuites name="daxready" {_totals(total)}>']
    return "\n".join([*head, *lines, "</testsuites>\n"])


def _cases(outcome: Outcome, standing: Sequence[Standing]) -> Iterator[_Case]:
    if stop := outcome.stop:
        message = f"{in_words(stop.state)}: {shorten(stop.message, 200)}"
        text = f"{stop.message}\n{stop.remedy}".rstrip()
        yield _Case("playbook", _ELEMENT_FOR_STOP.get(stop.state, "error"), message, text)
    if outcome.verdict in ("drifted", "ok"):
        yield _drift_case(outcome)
    for earlier in standing:
        message = f"Not checked again in this run. It failed on {earlier.time}: {earlier.summary}"
        yield _Case(f"earlier failure {earlier.title}", "skipped", message)
    for each in outcome.unmeasured:
        yield _Case(f"unmeasured {each.mount}", "skipped", each.sentence)
    yield from map(_check_case, outcome.checks)


def _drift_case(outcome: Outcome) -> _Case:
    output = "\n".join(f"warn: {warning}" for warning in outcome.warnings)
    if not outcome.steps:
        return _Case("drift", output=output)
    message = f"drifted: {counted(len(outcome.steps), 'step')} to take"
    return _Case("drift", "failure", message, f"{outcome.reason}\n{DRIFT_REMEDY}", output)


def _check_case(check: CheckRow) -> _Case:
    text = f"{check.status}: {check.summary}"
    if check.is_finding and check.evidence:
        text += f"\nEvidence: {json.dumps(check.evidence)}"
    if check.remedy:
        text += f"\nRemedy: {check.remedy}"
    if element := _ELEMENT_FOR_STATUS.get(check.status):
        return _Case(check.title, element, check.summary, text, "", check.seconds)
    return _Case(check.title, "", "", "", text, check.seconds)


def _as_xml(case: _Case, host: str) -> str:
    time = "" if case.seconds is None else f' time="{case.seconds:.3f}"'
    xml = f'    <testcase classname="{host}" name="{_attribute(case.name)}"{time}>'
    if case.element:
        xml += f'<{case.element} message="{_attribute(case.message)}">{_text(case.text)}</{case.element}>'
    if case.output:
        xml += f"<system-out>{_text(case.output)}</system-out>"
    return xml + "</testcase>"


def _totals(counts: Counter[str]) -> str:
    tests = sum(counts.values())
    return f'tests="{tests}" failures="{counts["failure"]}" errors="{counts["error"]}" skipped="{counts["skipped"]}"'


def _attribute(text: str) -> str:
    return escape(one_line(text))


def _text(text: str) -> str:
    return escape(visible(text), quote=False)
