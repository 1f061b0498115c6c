"""JUnit XML, of one node or of a fleet: a suite for each host. Written as text, which is much quicker than a tree."""

from __future__ import annotations

from collections import Counter
from functools import lru_cache
from html import escape
from typing import Iterable, Mapping, NamedTuple, Sequence

from .text import printable, printable_lines

ELEMENT_FOR_STATUS = {"fail": "failure", "error": "error", "skip": "skipped"}


class Case(NamedTuple):
    name: str
    element: str = ""  # failure, error or skipped; empty for a pass
    message: str = ""
    text: str = ""
    output: str = ""
    seconds: float | None = None
    type: str | None = None


class Suite(NamedTuple):
    host: str
    attributes: Mapping[str, object]
    properties: Sequence[tuple[str, str]]
    cases: Sequence[Case]


def as_xml(name: str, suites: Iterable[Suite]) -> str:
    total: Counter[str] = Counter()
    lines = []
    for suite in suites:
        counts = Counter(case.element for case in suite.cases)
        total += counts
        properties = "".join(f"<property{_attributes(name=key, value=value)} />" for key, value in suite.properties)
        lines += [
            f"  <testsuite{_attributes(name=suite.host, **suite.attributes)}{_totals(counts)}>",
            f"    <properties>{properties}</properties>",
            *(f"    {_case(case, suite.host)}" for case in suite.cases),
            "  </testsuite>",
        ]
    head = ['<?xml version="1.0" encoding="UTF-8"?>', f"<testsuites{_attributes(name=name)}{_totals(total)}>"]
    return "\n".join([*head, *lines, "</testsuites>\n"])


def _case(case: Case, host: str) -> str:
    time = "" if case.seconds is None else f' time="{case.seconds:.3f}"'
    xml = f'<testcase classname="{_value(host)}" name="{_value(case.name)}"{time}>'
    if case.element:
        xml += f"<{case.element}{_attributes(type=case.type, message=case.message)}>{_text(case.text)}</{case.element}>"
    if case.output:
        xml += f"<system-out>{_text(case.output)}</system-out>"
    return xml + "</testcase>"


def _totals(counts: Counter[str]) -> str:
    tests = sum(counts.values())
    return _attributes(tests=tests, failures=counts["failure"], errors=counts["error"], skipped=counts["skipped"])


def _attributes(**values: object) -> str:
    return "".join(f' {key}="{_value(str(value))}"' for key, value in values.items() if value is not None)


@lru_cache(maxsize=4096)  # a fleet's nodes say much the same
def _value(text: str) -> str:
    return escape(printable(text))


@lru_cache(maxsize=4096)
def _text(text: str) -> str:
    return escape(printable_lines(text), quote=False)
