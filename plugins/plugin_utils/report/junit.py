"""The fleet as JUnit XML: a suite for each host, a case for each check."""

from __future__ import annotations

import json
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from .fleet import Fleet
from .outcome import DRIFT_REMEDY, Outcome, in_words
from .text import counted, one_line, shorten, visible

_ELEMENT_FOR_STATUS = {"fail": "failure", "error": "error", "skip": "skipped"}
_ELEMENT_FOR_STOP = {"refused": "failure", "reboot-required": "skipped"}


def render_junit(fleet: Fleet) -> str:
    root = Element("testsuites", name="daxready")
    root.extend([_suite(outcome, fleet.time) for outcome in fleet.outcomes])
    _count_cases(root)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _suite(outcome: Outcome, time: str) -> Element:
    host = one_line(outcome.host)
    suite = Element("testsuite", name=host, hostname=host, timestamp=time)
    SubElement(SubElement(suite, "properties"), "property", name="verdict", value=outcome.verdict)
    if stop := outcome.stop:
        case = SubElement(suite, "testcase", classname=host, name="playbook")
        message = f"{in_words(stop.state)}: {shorten(stop.message, 200)}"
        result = SubElement(case, _ELEMENT_FOR_STOP.get(stop.state, "error"), message=message)
        result.text = visible(f"{stop.message}\n{stop.remedy}".rstrip())
    if outcome.verdict in ("drifted", "ok"):
        _add_drift_case(suite, outcome)
    for each in outcome.unmeasured:
        case = SubElement(suite, "testcase", classname=host, name=one_line(f"unmeasured {each.mount}"))
        SubElement(case, "skipped", message=one_line(each.sentence))
    for check in outcome.checks:
        case = SubElement(suite, "testcase", classname=host, name=one_line(check.title), time=f"{check.seconds:.3f}")
        if tag := _ELEMENT_FOR_STATUS.get(check.status):
            result = SubElement(case, tag, message=one_line(check.summary))
        else:
            result = SubElement(case, "system-out")
        lines = [f"{check.status}: {check.summary}"]
        if check.is_finding and check.evidence:
            lines.append(f"Evidence: {json.dumps(check.evidence)}")
        if check.remedy:
            lines.append(f"Remedy: {check.remedy}")
        result.text = visible("\n".join(lines))
    _count_cases(suite)
    return suite


def _add_drift_case(suite: Element, outcome: Outcome) -> None:
    case = SubElement(suite, "testcase", classname=one_line(outcome.host), name="drift")
    if outcome.steps:
        result = SubElement(case, "failure", message=f"drifted: {counted(len(outcome.steps), 'step')} to take")
        result.text = visible(f"{outcome.reason}\n{DRIFT_REMEDY}")
    if outcome.warnings:
        SubElement(case, "system-out").text = visible("\n".join(f"warn: {warning}" for warning in outcome.warnings))


def _count_cases(element: Element) -> None:
    for attribute, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        element.set(attribute, str(len(list(element.iter(tag)))))
