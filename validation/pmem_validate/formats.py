"""The certificate for programs. Names come from the node, so every format escapes them."""

from __future__ import annotations

import json
from collections import Counter
from typing import Callable, Mapping

from ...plugins.module_utils.contracts.certificate import Certificate
from ...plugins.module_utils.contracts.checks import BLOCKING_STATUSES
from ..common.text import printable
from .text import gap_lines, summary_of


def as_json(certificate: Certificate) -> str:
    return json.dumps(certificate, indent=2) + "\n"


def as_tap(certificate: Certificate) -> str:
    lines = ["TAP version 13", f"1..{len(certificate['checks'])}"]
    lines += [f"# {line}" for line in gap_lines(certificate["unmeasured"])]
    for number, check in enumerate(certificate["checks"], start=1):
        status = check["status"]
        name = printable(f"{check['id']} {check['target']}").replace("\\", "\\\\").replace("#", "\\#")
        directive = f" # SKIP {summary_of(check)}" if status == "skip" else ""
        lines.append(f"{'not ok' if status in BLOCKING_STATUSES else 'ok'} {number} - {name}{directive}")
        if status not in ("pass", "skip"):
            details = (
                f"  {key}: {json.dumps(check.get(key))}" for key in ("status", "cause", "summary", "remedy", "waived")
            )
            lines += ["  ---", *details, "  ..."]
    closing = f"# {certificate['host']}: {certificate['verdict']}. {certificate['memory']['note']}"
    return "\n".join([*lines, printable(closing), ""])


def as_junit(certificate: Certificate) -> str:
    from xml.etree.ElementTree import Element, SubElement, tostring  # too slow to import for every format

    host, checks = printable(certificate["host"]), certificate["checks"]
    counts = Counter(check["status"] for check in checks)
    totals = {"tests": len(checks), "failures": counts["fail"], "errors": counts["error"], "skipped": counts["skip"]}
    root = Element("testsuites", name="pmem-validate")
    suite = SubElement(root, "testsuite", {key: str(count) for key, count in totals.items()}, name=host)
    suite.attrib.update(timestamp=certificate["time"].rstrip("Z"), time=str(certificate["seconds"]))
    properties = SubElement(suite, "properties")
    SubElement(properties, "property", name="verdict", value=certificate["verdict"])
    SubElement(properties, "property", name="memory", value=certificate["memory"]["kind"])
    for gap in certificate["unmeasured"]:
        SubElement(properties, "property", name="unmeasured", value=printable(f"{gap['mount']}: {gap['reason']}"))
    for check in checks:
        name = printable(f"{check['id']} {check['target']}")
        case = SubElement(suite, "testcase", classname=host, name=name, time=str(check["seconds"]))
        tag = {"fail": "failure", "error": "error", "skip": "skipped"}.get(check["status"])
        remedy = printable(check["remedy"] or "")
        if tag:
            kind: dict[str, str] = {} if tag == "skipped" else {"type": check["cause"] or ""}
            SubElement(case, tag, kind, message=summary_of(check)).text = remedy
        else:
            SubElement(case, "system-out").text = f"{check['status']}: {summary_of(check)}\n{remedy}".strip()
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="us-ascii").decode()}\n'


def as_prometheus(certificate: Certificate) -> str:
    from . import metrics  # too slow to import for every format

    return metrics.as_text(certificate)


RENDERERS: Mapping[str, Callable[[Certificate], str]] = {
    "json": as_json,
    "tap": as_tap,
    "junit": as_junit,
    "prometheus": as_prometheus,
}
