"""The certificate, as validation/certificate.schema.json describes it."""

from __future__ import annotations

import re
import sys
import time
from typing import Sequence

from ...plugins.module_utils.base.commands import attempt
from ...plugins.module_utils.base.errors import NodeError
from ...plugins.module_utils.contracts.certificate import (
    SCHEMA,
    Certificate,
    ModuleEntry,
    NamespaceEntry,
    OptionsEntry,
    RegionEntry,
)
from ...plugins.module_utils.contracts.checks import as_check, verdict_of, with_waivers
from ...plugins.module_utils.model.emulation import memory_of
from ...plugins.module_utils.model.node import Module, Namespace, Region
from ...plugins.module_utils.regions import health
from ..common.text import timestamp
from . import VERSION, coverage
from .facts import Facts
from .history import handed_on
from .options import Options
from .result import Finding
from .role_words import for_ansible

_VERSION_COMMANDS = {"ndctl": ("ndctl", "--version"), "xfsprogs": ("xfs_io", "-V"), "bats": ("bats", "--version")}


def read_versions(facts: Facts, options: Options) -> dict[str, str | None]:
    tools = {tool: command for tool, command in _VERSION_COMMANDS.items() if tool == "ndctl" or not options.passive}
    return {
        "pmem-validate": VERSION,
        "python": sys.version.split()[0],
        **{tool: _version(command, options.timeout) for tool, command in tools.items()},
        **health.tool_versions(facts.node),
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
    checks = [with_waivers(as_check(f.id, f.target, f.result, f.seconds or 0), options.waive) for f in findings]
    unmeasured = coverage.unmeasured(facts, options, findings)
    if options.for_ansible:
        for check in checks:
            check["summary"] = for_ansible(check["summary"])
            check["remedy"] = check["remedy"] and for_ansible(check["remedy"])
        for gap in unmeasured:
            gap["reason"] = for_ansible(gap["reason"])
    memory, cpu = memory_of(facts.node, facts.dram_as_pmem), facts.cpu
    return {
        "schema": SCHEMA,
        "host": facts.node.host.name,
        "verdict": verdict_of(check["status"] for check in checks),
        "unmeasured": unmeasured,
        "time": timestamp(started),
        "seconds": round(max(0, time.time() - started), 3),
        "options": _options(options, facts),
        "versions": versions,
        "kernel": facts.node.host.kernel,
        "cpu": {"model": cpu.model, "emulated": cpu.emulated, "stores": cpu.stores, "flush": cpu.flush},
        "memory": {"kind": memory.kind, "note": memory.note},
        "topology": {
            "modules": [_module(module, facts) for module in facts.node.modules],
            "unseen_handles": facts.unseen_handles,
            "regions": [_region(region) for region in facts.node.regions],
        },
        "history": handed_on(facts.history, facts.node),
        "checks": checks,
    }


def _options(options: Options, facts: Facts) -> OptionsEntry:
    return {
        "targets": options.targets,
        "only": options.only,
        "waive": options.waive,
        "passive": options.passive,
        "acknowledge": options.acknowledge,
        "scratch": options.scratch,
        "timeout": options.timeout,
        "layout": "standard input" if facts.layout_source == "-" else facts.layout_source,
        "thresholds": options.thresholds._asdict(),
    }


def _module(module: Module, facts: Facts) -> ModuleEntry:
    reading = health.reading_of(module, facts.node).health
    return {
        "dev": module.dev,
        "id": module.id,
        "handle": module.handle,
        "locked": module.locked,
        "health": None if reading.state == "unknown" else reading.state,
        "dirty_shutdowns": reading.dirty_shutdowns,
    }


def _region(region: Region) -> RegionEntry:
    return {
        "dev": region.dev,
        "socket": region.socket,
        "numa_node": region.numa_node,
        "size": region.size,
        "available": region.available,
        "modules": region.modules,
        "persistence_domain": region.persistence_domain,
        "namespaces": [_namespace(namespace) for namespace in region.namespaces],
    }


def _namespace(namespace: Namespace) -> NamespaceEntry:
    return {
        "dev": namespace.dev,
        "name": namespace.name,
        "uuid": namespace.uuid,
        "mode": namespace.mode,
        "start": namespace.start,
        "size": namespace.size,
        "usable": namespace.usable,
        "align": namespace.align,
        "device": namespace.device,
        "mounts": [mount.path for mount in namespace.all_mounts],
    }
