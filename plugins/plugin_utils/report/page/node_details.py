"""What a node's row opens to. It comes in pieces, so that a piece which many nodes share is stored once."""

from __future__ import annotations

import json
from itertools import groupby
from typing import Any, Iterator, Mapping, Sequence
from urllib.parse import quote

from ....module_utils.base.units import format_size
from ..history.changes import LABELS, Change
from ..history.module_history import forecasts
from ..history.records import NodeRecord, Run
from ..host_files import file_stem
from ..outcomes.fleet import Cause
from ..outcomes.hardware import CxlDeviceRow, RegionBar
from ..outcomes.modules import Module
from ..outcomes.outcome import DRIFT_REMEDY, CheckRow, Outcome
from ..text import counted
from ..times import minute_of
from .markup import badge, text, with_commands
from .meanings import link

_CHECK_HEADINGS = ("Status", "Check", "Target", "Found")
_MODULE_HEADINGS = ("Slot", "Serial", "Firmware", "Health", "Life used", "Spare", "Temp.")
_CXL_HEADINGS = ("Serial", "Device", "Capacity", "Regions", "Firmware", "Health")
_MOST_FORECASTS = 3
_MOST_STRETCHES = 8


def findings(outcome: Outcome, changes: Sequence[Change]) -> Iterator[str]:
    """What is wrong or new."""
    if outcome.stop:
        yield f'<p class="message">{with_commands(outcome.stop.message)}</p>'
        for next_step in dict.fromkeys(reason.next_step for reason in outcome.stop.reasons):
            yield f'<p class="next-step">{with_commands(next_step)}</p>'
        links = [link(Cause(outcome.stop.state, code=reason.code)) for reason in outcome.stop.reasons]
        if any(links):
            yield f'<p class="quiet">What this means: {", ".join(filter(None, links))}</p>'
    if outcome.steps:
        yield "<p>site.yml would:</p>"
        yield '<ol class="steps">' + "".join(f"<li>{with_commands(step)}</li>" for step in outcome.steps) + "</ol>"
        yield f'<p class="remedy">{DRIFT_REMEDY}</p>'
    for warning in outcome.warnings:
        yield f'<p class="message">{badge("warn")} {with_commands(warning)}</p>'
    for change in changes:
        if change.kind not in ("failing", "wear"):  # the checks and the modules say more of those
            subject = f"<b>{text(change.subject)}.</b> " if change.subject and change.kind != "firmware" else ""
            yield f'<p class="change">{badge(change.kind, LABELS[change.kind])} {subject}'
            yield f"{with_commands(change.text)}</p>"
    for each in outcome.unmeasured:
        yield f'<p class="message">{badge("unmeasured")} {with_commands(each.sentence)}</p>'
    yield from _check_table([check for check in outcome.checks if check.is_finding])


def inventory(outcome: Outcome, record: NodeRecord, runs: Sequence[Run]) -> Iterator[str]:
    """What the node has, what passed, and how it fared before."""
    hardware = outcome.hardware
    if hardware.regions:
        yield f'<div class="capacity">{"".join(map(_region, hardware.regions))}</div>'
    if hardware.modules:
        now = min(record.observed, runs[-1].time) or runs[-1].time
        yield from _wear([each.sentence for each in forecasts(record.modules, hardware.wear_limits, now)])
        yield from _modules(hardware.modules)
    if hardware.cxl_devices:
        yield _cxl_devices(hardware.cxl_devices)
    if others := [check for check in outcome.checks if not check.is_finding]:
        yield f"<details><summary>{counted(len(others), 'check')} passed or skipped</summary>"
        yield from _check_table(others)
        yield "</details>"
    yield _earlier_verdicts(record, runs)


def footer(outcome: Outcome) -> Iterator[str]:
    yield '<p class="quiet about">'
    yield from (f"<span>{text(fact)}</span>" for fact in outcome.hardware.about)
    file_name = f"{file_stem(outcome.host)}.json"
    yield f'<a href="./{quote(file_name)}">{file_name}</a></p>'


def _headings(names: Sequence[str]) -> str:
    return '<tr class="headings">' + "".join(f'<th scope="col">{name}</th>' for name in names) + "</tr>"


def _check_table(checks: Sequence[CheckRow]) -> Iterator[str]:
    if not checks:
        return
    yield f'<table class="checks">{_headings(_CHECK_HEADINGS)}'
    for check in checks:
        yield f"<tr><td>{badge(check.status)}</td><td>{text(check.id)}{_cause(check)}</td><td>"
        found = f"{text(check.target)}</td><td><p>{with_commands(check.summary)}</p>"
        if check.remedy:
            found += f'<p class="remedy">{with_commands(check.remedy)}</p>'
        # The table of modules has a healthy one's readings.
        if check.evidence and (check.id, check.status) != ("health", "pass"):
            found += f'<p class="evidence">{text(_evidence(check.evidence))}</p>'
        yield f"{found}</td></tr>"
    yield "</table>"


def _cause(check: CheckRow) -> str:
    if not check.cause:
        return ""
    return f'<p class="cause">{link(Cause(check.status, check.id, check.cause)) or text(check.cause)}</p>'


def _evidence(evidence: Mapping[str, Any]) -> str:
    entries = [f"{name}: {_value(value)}" for name, value in evidence.items()]
    return ("\n" if dict in map(type, evidence.values()) else "; ").join(entries)


def _value(value: Any) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, (str, int)):
        return str(value)
    if isinstance(value, float):
        return str(round(value, 4))
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name}: {_value(each)}" for name, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_value, value)) + "]"
    return json.dumps(value)


def _region(region: RegionBar) -> str:
    segments = "".join(
        f'<span class="part {text(part.kind)}" style="flex-grow: {part.percent}">{text(part.name)}</span>'
        for part in region.parts
    )
    key = "".join(
        f'<li><i class="part {text(part.kind)}"></i>{text(part.name)} '
        f'<span class="quiet">{text(part.description)}</span></li>'
        for part in region.parts
    )
    return (
        f'<figure><figcaption><b>{text(region.name)}</b> <span class="quiet">{text(region.description)}</span>'
        f'</figcaption><div class="region" aria-hidden="true" style="width: {region.percent}%">{segments}</div>'
        f"<ul>{key}</ul></figure>"
    )


def _wear(sentences: Sequence[str]) -> Iterator[str]:
    for sentence in sentences[:_MOST_FORECASTS]:
        yield f'<p class="forecast">{badge("wear", LABELS["wear"])} '
        yield f"{text(sentence)}</p>"
    if sentences[_MOST_FORECASTS:]:
        yield f'<p class="quiet">And {counted(len(sentences) - _MOST_FORECASTS, "more forecast")}, for later dates.</p>'


def _modules(modules: Sequence[Module]) -> Iterator[str]:
    by_socket: dict[float | None, list[Module]] = {}
    for module in sorted(modules, key=lambda module: (module.socket or 0, module.handle or 0)):
        by_socket.setdefault(module.socket, []).append(module)
    yield '<div class="sockets">'
    for socket, own in by_socket.items():
        yield f'<table class="modules"><caption>{_caption(socket, own)}</caption>{_headings(_MODULE_HEADINGS)}'
        yield "".join(map(_module, own))
        yield "</table>"
    yield "</div>"


def _caption(socket: float | None, modules: Sequence[Module]) -> str:
    sorts = [(module.size or 0, module.kind) for module in modules]
    parts = []
    for size, kind in dict.fromkeys(sorts):
        what = [format_size(int(size))] if size else []
        parts.append(" ".join([str(sorts.count((size, kind))), "\N{MULTIPLICATION SIGN}", *what, kind or "DIMM"]))
    name = "Unknown socket" if socket is None else f"Socket {socket:g}"
    return f'<b>{name}</b> <span class="quiet">{text(", ".join(parts))}</span>'


def _module(module: Module) -> str:
    firmware, health = text(module.firmware), _health(module.health)
    if module.has_old_firmware:
        firmware += f" {badge('fail', 'too old')}"
    used, spares = _figure(module.life_used_percent, "%"), _figure(module.spares_percent, "%")
    # End tags are optional here, and a large fleet has a great many of these cells.
    return (
        f"<tr><td>{text(module.slot)}<td>{text(module.serial)}<td>{firmware}<td>{health}"
        f"<td>{used}<td>{spares}<td>{_figure(module.celsius, ' °C')}"
    )


def _health(state: str) -> str:
    return state if state in ("", "ok") else badge("warn" if state == "non-critical" else "fail", state)


def _cxl_devices(devices: Sequence[CxlDeviceRow]) -> str:
    rows = "".join(
        f"<tr><td>{text(device.serial)}<td>{text(device.dev)}<td>{text(device.capacity)}<td>{text(device.regions)}"
        f"<td>{text(device.firmware)}<td>{_health(device.health)}"
        for device in devices
    )
    return f'<table class="cxl"><caption><b>CXL devices</b></caption>{_headings(_CXL_HEADINGS)}{rows}</table>'


def _figure(value: float | None, unit: str) -> str:
    return "" if value is None else f"{value:g}{unit}"


def _earlier_verdicts(record: NodeRecord, runs: Sequence[Run]) -> str:
    """Runs in a row with the same verdict are named once."""
    own = [run for run in runs if record.verdict_in(run)]
    if len(own) < 2:
        return ""
    items = []
    for _letter, alike in groupby(own, record.letter_in):
        first, *later = alike
        how = ", partly checked" if record.was_partial_in(first) else ""
        when = f"{len(later) + 1} runs from {minute_of(first.time)}" if later else minute_of(first.time)
        items.append(f'<li>{badge(record.verdict_in(first) or "ok")} <span class="quiet">{when}{how}</span></li>')
    return f'<ol class="verdicts" aria-label="Its runs, the latest last">{"".join(items[-_MOST_STRETCHES:])}</ol>'
