"""The certificate, as validation/certificate.schema.json describes it."""

from __future__ import annotations

import re
import sys
import time
from typing import Any, Dict, Iterable, Sequence

from ...plugins.module_utils.base.commands import attempt
from ...plugins.module_utils.base.errors import NodeError
from ...plugins.module_utils.model.node import Module, Namespace, Region
from ...plugins.module_utils.regions.optane.model import optane_of
from . import VERSION
from .checks import health
from .checks.regions import memory_kind
from .facts import Facts
from .options import Options
from .result import Finding

Certificate = Dict[str, Any]
EXIT_STATUS = {"certified": 0, "failed": 1, "incomplete": 3}
_VERSION_COMMANDS = {"ndctl": ("ndctl", "--version"), "xfsprogs": ("xfs_io", "-V"), "bats": ("bats", "--version")}


def verdict_of(statuses: Iterable[str]) -> str:
    """A run in which no check had anything to say proves nothing."""
    seen = set(statuses)
    return "failed" if "fail" in seen else "incomplete" if "error" in seen or not seen else "certified"


def read_versions(facts: Facts, options: Options) -> dict[str, str | None]:
    tools = {tool: command for tool, command in _VERSION_COMMANDS.items() if tool == "ndctl" or not options.passive}
    return {
        "pmem-validate": VERSION,
        "python": sys.version.split()[0],
        **{tool: _version(command, options.timeout) for tool, command in tools.items()},
        "ipmctl": optane.version if (optane := optane_of(facts.node)) else None,
    }


def _version(command: Sequence[str], seconds: float) -> str | None:
    try:
        number = re.search(r"\d\S*", attempt(command, seconds).stdout)
    except NodeError:
        return None
    return number[0] if number else None


def assemble(
    facts: Facts, options: Options, findings: Sequence[Finding], versions: dict[str, str | None], started: float
) -> Certificate:
    checks = [_check(finding, options) for finding in findings]
    kind, note = memory_kind(facts)
    return {
        "schema": 1,
        "host": facts.node.host.name,
        "verdict": verdict_of(check["status"] for check in checks),
        "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(started)),
        "seconds": round(max(0, time.time() - started), 3),
        "options": {
            **{key: getattr(options, key) for key in ("targets", "only", "waive", "passive", "scratch", "timeout")},
            "layout": "standard input" if facts.layout_source == "-" else facts.layout_source,
            "thresholds": options.thresholds._asdict(),
        },
        "versions": versions,
        "kernel": facts.node.host.kernel,
        "cpu": facts.cpu._asdict(),
        "memory": {"kind": kind, "note": note},
        "topology": {
            "modules": [_module(module, facts) for module in facts.node.modules],
            "unseen_handles": facts.unseen_handles,
            "regions": [_region(region) for region in facts.node.regions],
        },
        "checks": checks,
    }


def _check(finding: Finding, options: Options) -> dict[str, Any]:
    result = finding.result
    waived = result.status == "fail" and finding.id in options.waive
    return {
        "id": finding.id,
        "target": finding.target,
        "status": "warn" if waived else result.status,
        "summary": result.summary,
        "cause": result.cause,
        "evidence": dict(result.evidence),
        "remedy": result.remedy,
        "waived": waived,
        "seconds": round(finding.seconds or 0, 3),
    }


def _module(module: Module, facts: Facts) -> dict[str, Any]:
    reading = health.reading_of(module, health.twin_of(module, facts))
    return {
        **{key: getattr(module, key) for key in ("dev", "id", "handle", "locked")},
        "health": None if reading.state == "unknown" else reading.state,
        "dirty_shutdowns": reading.dirty_shutdowns,
    }


def _region(region: Region) -> dict[str, Any]:
    keys = ("dev", "socket", "numa_node", "size", "available", "modules", "persistence_domain")
    return {**{key: getattr(region, key) for key in keys}, "namespaces": [_namespace(n) for n in region.namespaces]}


def _namespace(namespace: Namespace) -> dict[str, Any]:
    keys = ("dev", "name", "uuid", "mode", "start", "size", "usable", "align", "device")
    return {**{key: getattr(namespace, key) for key in keys}, "mounts": [mount.path for mount in namespace.mounts]}
