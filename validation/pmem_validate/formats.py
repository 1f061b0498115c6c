"""The certificate for programs. Names come from the node, so every format escapes them."""

from __future__ import annotations

import json
from collections import Counter
from typing import Any, Callable, Mapping

from ...plugins.module_utils.contracts.certificate import EXIT_STATUS, Certificate
from ...plugins.module_utils.contracts.checks import BLOCKING_STATUSES, STATUSES, Check
from ..common.text import TIME_FORMAT, printable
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
    from calendar import timegm
    from time import strptime

    # A series may appear only once, so of a check's findings on one target the worst stands.
    worst: dict[str, Check] = {}
    for check in sorted(certificate["checks"], key=lambda check: STATUSES.index(check["status"])):
        worst.setdefault(_labels(check=check["id"], target=check["target"]), check)
    verdict, began = certificate["verdict"], timegm(strptime(certificate["time"], TIME_FORMAT))
    statuses = {
        f"{subject},{_labels(status=status)}": int(check["status"] == status)
        for subject, check in worst.items()
        for status in STATUSES
    }
    unmeasured = {_labels(mount=gap["mount"]): 1 for gap in certificate["unmeasured"]}
    gauges: list[tuple[str, str, Mapping[str, Any]]] = [
        ("certified", "1 if the node is certified.", {"": int(verdict == "certified")}),
        ("verdict", "1 for the node's verdict.", {_labels(verdict=v): int(v == verdict) for v in EXIT_STATUS}),
        ("memory_info", "Whether the memory is real.", {_labels(kind=certificate["memory"]["kind"]): 1}),
        ("last_run_timestamp_seconds", "When the run began.", {"": began}),
        ("duration_seconds", "How long the run took.", {"": certificate["seconds"]}),
        ("unmeasured", "1 for a mounted filesystem that was not measured.", unmeasured),
        ("check_status", "1 for the status of a check on a target.", statuses),
        ("check_duration_seconds", "How long a check took.", {s: check["seconds"] for s, check in worst.items()}),
    ]
    lines = []
    for name, text, series in gauges:
        lines += [f"# HELP pmem_validate_{name} {text}", f"# TYPE pmem_validate_{name} gauge"]
        lines += [f"pmem_validate_{name}{labels and f'{{{labels}}}'} {value}" for labels, value in series.items()]
    return "\n".join([*lines, ""])


def _labels(**labels: str) -> str:
    escaped = {key: printable(value).replace("\\", "\\\\").replace('"', '\\"') for key, value in labels.items()}
    return ",".join(f'{key}="{value}"' for key, value in escaped.items())


RENDERERS: Mapping[str, Callable[[Certificate], str]] = {
    "json": as_json,
    "tap": as_tap,
    "junit": as_junit,
    "prometheus": as_prometheus,
}
