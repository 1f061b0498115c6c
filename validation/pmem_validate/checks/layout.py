"""layout: the node has what was declared and what it had before, and there is something to certify."""

from __future__ import annotations

import os
from typing import Final, Iterator

from ....plugins.module_utils.adapters.boot.demands import starts_at_boot
from ....plugins.module_utils.base.quoting import for_shell
from ....plugins.module_utils.contracts.checks import NODE, Result
from ....plugins.module_utils.layout.certifying import suggestion
from ....plugins.module_utils.layout.declared import Layout
from ....plugins.module_utils.layout.namespace_keys import SYSTEM_RAM
from ....plugins.module_utils.matching.audit import Expectation
from ....plugins.module_utils.model.node import FstabLine, Namespace, Node, Volume, asks_for_dax
from ....plugins.module_utils.model.unfinished import Unfinished
from ....plugins.module_utils.regions.health import region_shortfalls, running_regions, why_no_regions
from ..declared_ram import NOT_AT_BOOT
from ..facts import Facts
from ..result import Finding, passed, skipped, unprivileged, worst_of
from ..setting_names import acknowledging
from ..targets import Scope, Target, mounts_with_log_on
from . import mounts
from .regions import enable_remedy
from .remedies import for_unarmed_modules

CHECK: Final = "layout"
_FIND_MODULE = "Look for a DIMM that is absent, locked or disabled: `ndctl list --dimms --regions --idle`."


def blocking_errors(facts: Facts, scope: Scope) -> Iterator[Finding]:
    """Reasons why no certificate can be given. No option leaves these out, and no waiver covers them."""
    node = facts.node
    yield from (_as_finding(work, node) for work in _taken_away(node))
    if node.unknown:
        remedy = (
            "Fix the error in the message, and run again."
            if facts.privileged
            else "Run pmem-validate as root, with sudo."
        )
        yield Finding(CHECK, NODE, Result("error", "node-unreadable", "; ".join(node.unknown), remedy))
    elif _taken_away(node):
        return
    elif not node.regions and not facts.has_ram_region and not (facts.declares_none and scope.whole_node):
        yield Finding(CHECK, NODE, _no_memory(facts))
    elif not scope.whole_node:
        yield from _unusable_targets(facts, scope)
    elif not (facts.declares_none or facts.has_ram_region or any(map(is_in_service, scope.targets))):
        remedy = "Provision the node with site.yml, or mount its filesystems."
        summary = "no namespace is mounted or in devdax mode, so there is nothing to certify"
        yield Finding(CHECK, NODE, Result("error", "nothing-to-certify", summary, remedy))


def _taken_away(node: Node) -> list[Unfinished]:
    return [work for work in node.unfinished if work.operation in ("repair", "retire")]


def _as_finding(work: Unfinished, node: Node) -> Finding:
    """The error counts if the failure is waived."""
    failure = Result("fail", work.refusal.code, work.refusal.found, work.refusal.remedy)
    target = next((node.title_of(n) for n in node.namespaces if n.dev == work.namespace), NODE)
    return Finding(CHECK, target, failure._replace(unseen=failure._replace(status="error")))


def _no_memory(facts: Facts) -> Result:
    if of_backend := why_no_regions(facts.node):
        return of_backend
    if facts.node.modules:
        remedy = (
            "Run site.yml to create App Direct regions on the DIMMs. If you want only Memory Mode, declare "
            "pmem_namespaces: []."
        )
        return Result("error", "no-regions", "the DIMMs provide no persistent memory", remedy)
    remedy = (
        "To try daxready on emulated memory, run `make demo`. If persistent memory DIMMs are installed, run "
        "`modprobe nfit`."
    )
    return Result("error", "no-persistent-memory", "this machine has no persistent memory", remedy)


def is_in_service(target: Target) -> bool:
    idle = target.nothing_to_measure
    return idle is None or (target.declared is not None and idle.cause in ("application-owned", "system-ram"))


def _unusable_targets(facts: Facts, scope: Scope) -> Iterator[Finding]:
    known = [name for n in facts.node.namespaces for name in (n.title, *(mount.path for mount in n.all_mounts))]
    for word in scope.unmatched:
        summary = "this is not a mount point, device or name of the node's persistent memory"
        yield Finding(CHECK, word, Result("error", "no-such-target", summary, suggestion(word, known)))
    idle = [(target.title, target.nothing_to_measure) for target in scope.targets if not is_in_service(target)]
    idle += [(e.name, skipped("absent", "it doesn't exist")) for e in scope.expectations if e.namespace is None]
    for title, reason in idle:
        summary = f"there is nothing to measure: {reason.summary if reason else ''}"
        yield Finding(CHECK, title, Result("error", "nothing-to-certify", summary, "Provision it, or mount it."))


def judge(facts: Facts, scope: Scope) -> Iterator[Finding]:
    """Says nothing of what a repair or an erasure has taken down: advice to mount or replace it would be harmful."""
    held = {work.namespace for work in _taken_away(facts.node)}
    if facts.node.unknown or None in held:
        return
    scope = scope._replace(
        expectations=tuple(e for e in scope.expectations if not e.namespace or e.namespace.dev not in held),
        targets=tuple(target for target in scope.targets if target.namespace.dev not in held),
    )
    # Having no memory at all is among the blocking errors.
    expectations = scope.expectations if facts.node.regions or facts.has_ram_region else ()
    findings = [Finding(CHECK, expected.name, _as_declared(expected, facts, scope)) for expected in expectations]
    for target in scope.targets:
        problem = None if _is_declared_so(target) else worst_of(_of_use(target, facts))
        if problem:
            findings.append(Finding(CHECK, target.title, problem))
    if scope.whole_node:
        of_regions = region_shortfalls(facts.node, facts.layout or Layout())
        of_regions += _sound_regions(facts, {name for name, _result in of_regions})
        problems = (*_missing_hardware(facts), *of_regions, *_missing_devices(facts))
        findings += [Finding(CHECK, target, result) for target, result in problems]
        findings += _idle_namespaces(facts, scope)
    if facts.declares_none and not findings:
        yield Finding(CHECK, NODE, passed("the layout declares no namespaces"))
    elif facts.layout is None and scope.whole_node and facts.node.regions and not findings:
        yield Finding(CHECK, NODE, skipped("no-layout", "no layout is declared, so the node is checked as it is"))
    yield from findings


def _sound_regions(facts: Facts, unsound: set[str]) -> Iterator[tuple[str, Result]]:
    for region in running_regions(facts.node):
        if region.name and region.name not in unsound:
            yield region.name, passed(f"as declared: {region.description}")


def _blaming_region(problem: Result, namespace: Namespace | None, facts: Facts) -> Result:
    """Gives the remedy for a read-only region, such as that of an unarmed module, where that explains the problem."""
    remedy = None
    if problem.cause == "not-mounted" and namespace:  # a filesystem with a log to replay can't be mounted from it
        remedy = mounts.why_not_writable(namespace, facts.node)
    elif problem.cause in ("device-missing", "namespace-missing"):  # the kernel may not even read its labels
        remedy = " ".join(filter(None, (for_unarmed_modules(region, facts.node) for region in facts.node.regions)))
    return problem._replace(remedy=remedy) if remedy else problem


def _as_declared(expected: Expectation, facts: Facts, scope: Scope) -> Result:
    if not facts.privileged:
        return unprivileged("read the devices").result
    problems = [Result("fail", s.code, s.found, s.remedy) for s in expected.shortfalls if s.code != NOT_AT_BOOT]
    namespace = expected.namespace
    problems = [_blaming_region(problem, namespace, facts) for problem in problems]
    if namespace:
        own = [target for target in scope.targets if _is_declared_so(target) and target.declared == expected]
        problems = [*(problem for target in own for problem in _of_use(target, facts)), *problems]
        problems += _renumbering(expected, namespace, facts)
    mode = SYSTEM_RAM if expected.system_ram else namespace.mode if namespace else "absent"
    return worst_of(problems) or passed(f"as declared: {mode}{f' at {expected.mount}' if expected.mount else ''}")


def _is_declared_so(target: Target) -> bool:
    """Its problems then stand under the declared name."""
    return target.is_provisioned or (target.declared is not None and not target.mount)


def _of_use(target: Target, facts: Facts) -> Iterator[Result]:
    """What keeps an application from using it now."""
    namespace = target.namespace
    if target.mount:
        yield from mounts.problems(target, target.mount, facts.node)
    elif namespace.lacks_driver and not target.is_ram:
        device = os.path.basename(namespace.device or "")
        summary = f"{namespace.device} is disabled, so no program can open it"
        yield Result("fail", "namespace-disabled", summary, f"Run `daxctl enable-device {device}`.")


def _renumbering(expected: Expectation, namespace: Namespace, facts: Facts) -> Iterator[Result]:
    is_opened_by_name = expected.filesystem == "none" and not expected.system_ram
    earlier = facts.history.earlier_device(namespace) if is_opened_by_name else None
    if earlier:
        remedy = (
            f"Make sure that the application opens /dev/daxready/{expected.name}, or resolves that link at each boot. "
            f"Then run {acknowledging('device-renumbered')}."
        )
        yield Result(
            "warn",
            "device-renumbered",
            f"the device of {expected.name} was {earlier}, and is now {namespace.device}",
            remedy,
        )


def _missing_hardware(facts: Facts) -> Iterator[tuple[str, Result]]:
    node = facts.node
    problems = [Result("fail", "region-missing", sentence, _FIND_MODULE) for sentence in facts.audit.missing_regions]
    absent = facts.unseen_handles
    if absent and "ndctl" in node.host.tools:
        summary = f"no DIMM is in slot {', '.join(f'{handle:#06x}' for handle in absent)}, which held one before"
        remedy = f"Put it back, or replace it. If it was removed permanently, run {acknowledging('module-missing')}."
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
            summary, remedy = (
                f"{line.device} is in /etc/fstab, but is not mounted",
                f"Run `mount {for_shell(line.path)}`.",
            )
            result = Result("fail", "not-mounted", summary, remedy)
            under = [n for n in node.namespaces if any(_rests_on(line, volume) for volume in n.volumes)]
            yield line.path, _blaming_region(result, under[0] if under else None, facts)
        elif facts.privileged:
            summary = f"line {line.number} of /etc/fstab mounts {line.source}, which the node doesn't have"
            result = Result(
                "fail", "device-missing", summary, f"{_FIND_MODULE} If the line is no longer needed, remove it."
            )
            yield line.path, _blaming_region(result, None, facts)
        else:
            yield line.path, unprivileged("look for the device that /etc/fstab names").result
    present = {uuid for namespace in node.namespaces for uuid in (namespace.label_uuid, namespace.info_uuid)}
    for rule in node.rules:
        if rule.uuid not in present and rule.name not in declared:
            result = Result(
                "fail", "device-missing", "this link points to a namespace that no longer exists", _FIND_MODULE
            )
            yield rule.name, _blaming_region(result, None, facts)


def _unmet_boot_entries(facts: Facts) -> Iterator[FstabLine]:
    node = facts.node
    volumes = [volume for namespace in node.namespaces for volume in namespace.volumes]
    mounted = {mount.path for mount in node.mounts if mount.filesystem != "autofs"}
    held = {work.namespace for work in _taken_away(node)}
    left_alone = [volume for namespace in node.namespaces if namespace.dev in held for volume in namespace.volumes]
    left_alone += [
        volume
        for expected in facts.audit.expectations
        if expected.filesystem == "none" and not expected.certify and expected.namespace
        for volume in expected.namespace.volumes
    ]
    for line in node.fstab:
        options, under = set(line.options), [volume for volume in volumes if _rests_on(line, volume)]
        if not starts_at_boot(line.options) or line.filesystem not in ("xfs", "ext4", "ext2", "auto"):
            continue
        if under and all(volume in left_alone for volume in under):
            continue
        if under:
            is_mounted = any(
                volume.mounts or line.device in [m.source for m in volume.mounts_above] for volume in under
            )
            if not is_mounted or line.path not in mounted:
                yield line
        elif line.path not in mounted and (line.owned_for or asks_for_dax(options) or "/pmem" in line.source):
            yield line


def _rests_on(line: FstabLine, volume: Volume) -> bool:
    return line.device in (volume.device, *volume.devices_above)


def _idle_namespaces(facts: Facts, scope: Scope) -> Iterator[Finding]:
    unmet = list(_unmet_boot_entries(facts))
    for target in scope.targets:
        idle, namespace, declared = target.nothing_to_measure, target.namespace, target.declared
        if not idle or namespace.system_ram or (declared and not (declared.certify and namespace.enabled)):
            continue
        is_reported = any(_rests_on(line, volume) for line in unmet for volume in namespace.volumes)
        if is_reported or mounts_with_log_on(namespace, facts.node):
            continue
        remedy = (
            "Mount it, or declare it in pmem_namespaces (with filesystem: none if an application uses the device "
            "directly)."
        )
        if declared:
            remedy = "Mount its filesystem, or declare it with certify: false."
        elif not namespace.enabled:
            remedy = f"Run `ndctl enable-namespace {namespace.dev}`."
        summary = f"this {namespace.mode} namespace is not covered by the certificate: {idle.summary}"
        yield Finding(CHECK, target.title, Result("warn", "namespace-unused", summary, remedy))
