"""The mounted filesystems that a run did not measure, and why. The certificate lists every one of them."""

from __future__ import annotations

from typing import Iterator, Sequence

from ...plugins.module_utils.contracts.certificate import UnmeasuredEntry
from ...plugins.module_utils.model.node import Node
from .facts import Facts
from .options import Options
from .result import Finding
from .setting_names import named
from .targets import Target, all_filesystems, mounts_with_log_on

_MEASURING = ("page-cache-bypass", "huge-pages", "nt-store")


def unmeasured(facts: Facts, options: Options, findings: Sequence[Finding]) -> list[UnmeasuredEntry]:
    filesystems = all_filesystems(facts)
    gaps: list[UnmeasuredEntry] = []
    for target in filesystems:
        reason = _reason(target, options, findings) if _is_chosen(target, facts, options) else _why_left_out(target)
        if reason and target.mount:
            gaps.append({"mount": target.mount.path, "device": target.device, "reason": reason})
    return [*gaps, *_partly_elsewhere(facts.node, filesystems)]


def _is_chosen(target: Target, facts: Facts, options: Options) -> bool:
    if options.targets:
        return any(target.answers_to(word, facts.node) for word in options.targets)
    return not target.is_applications


def _why_left_out(target: Target) -> str:
    if target.is_applications:
        return "declared with filesystem: none; add certify: true to measure it"
    return "not among the targets"


def _reason(target: Target, options: Options, findings: Sequence[Finding]) -> str | None:
    if options.passive:
        return f"{named('--passive')} writes nothing"
    results = [finding.result for finding in findings if finding.id in _MEASURING and finding.target == target.title]
    if any(result.evidence for result in results):  # the probe's numbers
        return None
    return results[0].summary if results else "--only leaves out the checks that measure"


def _partly_elsewhere(node: Node, filesystems: Sequence[Target]) -> Iterator[UnmeasuredEntry]:
    known = {target.mount.device_number for target in filesystems if target.mount}
    for mount in (mount for namespace in node.namespaces for mount in mounts_with_log_on(namespace, node)):
        if mount.device_number not in known:
            known.add(mount.device_number)
            reason = "only its log or its realtime section is on persistent memory"
            yield {"mount": mount.path, "device": mount.source, "reason": reason}
