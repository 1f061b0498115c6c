"""The fleet as one HTML page that needs no other file."""

from __future__ import annotations

import base64
import hashlib
import json
import re
from collections import Counter
from itertools import groupby
from pathlib import Path
from typing import Any, Mapping, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from ...module_utils.contracts.checks import STATUSES
from . import charts
from .fleet import Fleet, worst_statuses
from .hardware import Mark, RegionBar, describe_node, marks, region_bars
from .outcome import DRIFT_REMEDY, Outcome, in_words
from .text import counted, shorten, visible

_TEMPLATES = Path(__file__).parents[3] / "templates" / "report"
_SIGNS = {
    "certified": "✓",
    "pass": "✓",
    "failed": "✕",
    "fail": "✕",
    "warn": "!",
    "error": "?",
    "incomplete": "?",
    "skip": "\N{EN DASH}",
    "unreachable": "∅",
    "refused": "▪",
    "reboot-required": "↻",
    "drifted": "≠",
    "ok": "=",
    "unmeasured": "!",
}


class _Node(NamedTuple):
    outcome: Outcome
    anchor: str
    file_name: str
    causes: list[int]
    statuses: Mapping[str, str]
    marks: list[Mark]
    regions: list[RegionBar]
    about: list[str]
    charts: Markup


def render_page(fleet: Fleet, file_stems: Mapping[str, str]) -> str:
    nodes = [_node(fleet, outcome, file_stems[outcome.host]) for outcome in fleet.outcomes]
    script = _asset("page.js")
    page = (
        _environment()
        .get_template("page.html.j2")
        .render(
            fleet=fleet,
            headline=_headline(fleet),
            nodes=nodes,
            sections=[
                (heading, list(members)) for heading, members in groupby(nodes, lambda node: _heading(fleet, node))
            ],
            columns=fleet.columns,
            anchors={node.outcome.host: node.anchor for node in nodes},
            mark_counts=Counter(mark for node in nodes for mark in node.marks),
            style=Markup(_asset("page.css") + charts.STYLE),
            script=Markup(script),
            script_hash="sha256-" + base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )
    return visible(page)


def _node(fleet: Fleet, outcome: Outcome, file_stem: str) -> _Node:
    certificate = outcome.certificate or {}
    return _Node(
        outcome=outcome,
        anchor=f"node-{file_stem}",
        file_name=f"{file_stem}.json",
        causes=fleet.groups_of[outcome.host],
        statuses=worst_statuses(outcome),
        marks=marks(certificate),
        regions=region_bars(certificate),
        about=describe_node(certificate),
        charts=Markup(charts.node_section(outcome.benchmark) if outcome.benchmark else ""),
    )


def _headline(fleet: Fleet) -> str:
    total = len(fleet.outcomes)
    troubled = total - fleet.counts["certified"] - fleet.counts["ok"]
    if total == 1:
        fine = "has not drifted" if fleet.is_drift_report else "is certified"
        return f"{fleet.outcomes[0].host} {'needs attention' if troubled else fine}"
    if not troubled:
        return f"None of {total:,} nodes has drifted" if fleet.is_drift_report else f"All {total:,} nodes are certified"
    return f"{troubled:,} of {total:,} nodes {'needs' if troubled == 1 else 'need'} attention"


def _heading(fleet: Fleet, node: _Node) -> str:
    verdict = in_words(node.outcome.verdict).capitalize()
    if not node.causes:
        return verdict
    cause = fleet.groups[node.causes[0]].cause
    if cause.kind == "warn":
        verdict += ", with a warning"
    return f"{verdict} \N{MIDDLE DOT} {cause.title}" if cause.check or cause.kind == "unmeasured" else verdict


def _evidence(evidence: Mapping[str, Any]) -> str:
    entries = [f"{name}: {_value(value)}" for name, value in evidence.items()]
    return ("\n" if any(isinstance(value, dict) for value in evidence.values()) else "; ").join(entries)


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name}: {_value(each)}" for name, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_value, value)) + "]"
    if isinstance(value, float):
        return str(round(value, 4))
    return value if isinstance(value, str) else json.dumps(value)


def _with_commands(text: str) -> Markup:
    """A remedy's commands stand between backticks."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def _asset(name: str) -> str:
    return (_TEMPLATES / name).read_text(encoding="utf-8")


def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(drift_remedy=DRIFT_REMEDY, signs=_SIGNS, statuses=STATUSES)
    environment.filters.update(
        counted=counted,
        evidence=_evidence,
        in_words=in_words,
        shorten=shorten,
        thousands="{:,}".format,
        with_commands=_with_commands,
    )
    return environment
