"""layout: the node has what was declared and what it had before, and there is something to certify."""

from __future__ import annotations

from shlex import quote
from typing import Final, Iterator

from ....plugins.module_utils.contracts.causes import RefusalCode
from ....plugins.module_utils.contracts.checks import NODE, Result
from ....plugins.module_utils.layout.certifying import suggestion
from ....plugins.module_utils.matching.audit import Expectation
from ....plugins.module_utils.model.node import FstabLine, asks_for_dax
from ..facts import KEPT_CERTIFICATE, Facts
from ..result import Finding, passed, skipped, unprivileged, worst_of
from ..targets import Scope, Target
from .regions import enable_remedy

CHECK: Final = "layout"
_FIND_MODULE = "Look for a module that is absent, locked or disabled: `ndctl list --dimms --regions --idle`."


def blocking_errors(facts: Facts, scope: Scope) -> Iterator[Finding]:
    """Reasons why no certificate can be given. No option leaves these out, and no waiver covers them."""
    node = facts.node
    if node.unknown:
        remedy = "Mend what is named, and run again." if facts.privileged else "Run pmem-validate as root, with sudo."
        yield Finding(CHECK, NODE, Result("error", "node-unreadable", "; ".join(node.unknown), remedy))
    elif not node.regions and not (facts.declares_none and scope.whole_node):
        yield Finding(CHECK, NODE, _no_memory(facts))
    elif not scope.whole_node:
        yield from _unusable_targets(facts, scope)
    elif not facts.declares_none and not any(_is_in_service(target) for target in scope.targets):
        remedy = "Provision the node with site.yml, or mount its filesystems."
        summary = "no namespace is mounted or in devdax mode, so there is nothing to certify"
        yield Finding(CHECK, NODE, Result("error", "nothing-to-certify", summary, remedy))


def _no_memory(facts: Facts) -> Result:
    if facts.node.modules:
        remedy = "Give the modules App Direct regions with site.yml; for Memory Mode, declare pmem_namespaces: []."
        return Result("error", "no-regions", "the modules offer no persistent memory", remedy)
    remedy = "To try daxready on emulated memory, run `make demo`. If modules are fitted, run `modprobe nfit`."
    return Result("error", "no-persistent-memory", "this machine has no persistent memory", remedy)


def _is_in_service(target: Target) -> bool:
    idle = target.nothing_to_measure
    return idle is None or (target.declared is not None and idle.cause in ("application-owned", "system-ram"))


def _unusable_targets(facts: Facts, scope: Scope) -> Iterator[Finding]:
    known = [name for n in facts.node.namespaces for name in (n.title, *(mount.path for mount in n.mounts))]
    for word in scope.unmatched:
        summary = "this is no mount point, device or name of the node's persistent memory"
        yield Finding(CHECK, word, Result("error", "no-such-target", summary, suggestion(word, known)))
    idle = [(target.title, target.nothing_to_measure) for target in scope.targets if not _is_in_service(target)]
    idle += [(e.name, skipped("absent", "it doesn't exist")) for e in scope.expectations if e.namespace is None]
    for title, reason in idle:
        summary = f"there is nothing to measure: {reason.summary if reason else ''}"
        yield Finding(CHECK, title, Result("error", "nothing-to-certify", summary, "Provision it, or mount it."))


def judge(facts: Facts, scope: Scope) -> Iterator[Finding]:
    if facts.node.unknown:
        return
    # Having no memory at all is among the blocking errors.
    expectations = scope.expectations if facts.node.regions else ()
    findings = [Finding(CHECK, expected.name, _as_declared(expected, facts)) for expected in expectations]
    if scope.whole_node:
        problems = (*_missing_hardware(facts), *_missing_devices(facts))
        findings += [Finding(CHECK, target, result) for target, result in problems]
        findings += _idle_namespaces(facts, scope)
    if facts.declares_none and not findings:
        yield Finding(CHECK, NODE, passed("the layout declares no namespaces"))
    elif facts.layout is None and scope.whole_node and facts.node.regions and not findings:
        yield Finding(CHECK, NODE, skipped("no-layout", "no layout is declared, so the node is judged as it is"))
    yield from findings


def _as_declared(expected: Expectation, facts: Facts) -> Result:
    if not facts.privileged:
        return unprivileged("read the devices").result
    shortfalls = [Result("fail", RefusalCode(s.code), s.found, s.remedy) for s in expected.shortfalls]
    mode = expected.namespace.mode if expected.namespace else "absent"
    return worst_of(shortfalls) or passed(f"as declared: {mode}{f' at {expected.mount}' if expected.mount else ''}")


def _missing_hardware(facts: Facts) -> Iterator[tuple[str, Result]]:
    node = facts.node
    problems = [Result("fail", "region-missing", sentence, _FIND_MODULE) for sentence in facts.audit.missing_regions]
    absent = facts.unseen_handles
    if absent and "ndctl" in node.host.tools:
        summary = f"no module is in slot {', '.join(f'{handle:#06x}' for handle in absent)}, which held one before"
        remedy = f"Refit or replace it. If it was taken out for good, run `rm {KEPT_CERTIFICATE}`."
        problems.append(Result("fail", "module-missing", summary, remedy))
    missing = worst_of(problems)
    if missing:
        yield NODE, missing
    for region in node.regions:
        if not region.enabled:
            yield region.dev, Result("fail", "region-disabled", "the region is disabled", enable_remedy(region))


def _missing_devices(facts: Facts) -> Iterator[tuple[str, Result]]:
    """fstab and the udev rules say what should be there, even where no layout is declared."""
    node, expectations = facts.node, facts.audit.expectations
    declared = {name for expected in expectations for name in (expected.name, expected.mount)}
    for line in _unmet_boot_entries(facts):
        if line.path in declared:
            continue
        if line.device:
            summary, remedy = f"{line.device} is in /etc/fstab, and not mounted", f"Run `mount {quote(line.path)}`."
            yield line.path, Result("fail", "not-mounted", summary, remedy)
        elif facts.privileged:
            summary = f"line {line.number} of /etc/fstab mounts {line.source}, which the node doesn't have"
            yield line.path, Result("fail", "device-missing", summary, f"{_FIND_MODULE} Or remove a stale line.")
        else:
            yield line.path, unprivileged("look for the device that /etc/fstab names").result
    present = {uuid for namespace in node.namespaces for uuid in (namespace.label_uuid, namespace.info_uuid)}
    for rule in node.rules:
        if rule.uuid not in present and rule.name not in declared:
            yield rule.name, Result("fail", "device-missing", "the namespace of this link is gone", _FIND_MODULE)


def _unmet_boot_entries(facts: Facts) -> Iterator[FstabLine]:
    volumes = {volume.device: volume for namespace in facts.node.namespaces for volume in namespace.volumes}
    mounted = {mount.path for mount in facts.node.mounts if mount.filesystem != "autofs"}
    applications = {
        volume.device
        for expected in facts.audit.expectations
        if expected.filesystem == "none" and expected.namespace
        for volume in expected.namespace.volumes
    }
    for line in (line for line in facts.node.fstab if line.device not in applications):
        options, volume = set(line.options), volumes.get(line.device or "")
        if options & {"noauto", "x-systemd.automount"} or line.filesystem not in ("xfs", "ext4", "ext2", "auto"):
            continue
        if volume:
            if not volume.mounts or line.path not in mounted:
                yield line
        elif line.path not in mounted and (line.owned_for or asks_for_dax(options) or "/pmem" in line.source):
            yield line


def _idle_namespaces(facts: Facts, scope: Scope) -> Iterator[Finding]:
    reported = {line.device for line in _unmet_boot_entries(facts)}
    for target in scope.targets:
        idle, namespace = target.nothing_to_measure, target.namespace
        if not idle or target.declared or namespace.system_ram or any(v.device in reported for v in namespace.volumes):
            continue
        remedy = "Mount it, or declare it in pmem_namespaces (with filesystem: none if it is an application's)."
        if not namespace.enabled:
            remedy = f"Run `ndctl enable-namespace {namespace.dev}`."
        summary = f"this {namespace.mode} namespace is not covered by the certificate: {idle.summary}"
        yield Finding(CHECK, target.title, Result("warn", "namespace-unused", summary, remedy))
