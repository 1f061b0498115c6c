"""Before the reboot: a pattern goes to every place, or to none."""

from __future__ import annotations

import time
from contextlib import ExitStack
from functools import partial
from typing import Callable, NamedTuple, Sequence

from ....plugins.module_utils.base.errors import NodeError
from ....plugins.module_utils.operations.scratch import devdax_named
from ..checks.guards import require_safe_to_probe
from ..facts import Facts
from ..options import Options
from ..result import CouldNotRun
from ..targets import Target, is_scratch, select
from . import notes, pattern, scratch_devices, snapshot, timer
from .attempts import outcome_of
from .notes import Notes, Scratch, Trial
from .scratch_files import NamelessFile


class Refused(Exception):
    def __init__(self, reasons: Sequence[str]) -> None:
        self.reasons = list(reasons)


class _Ready(NamedTuple):
    scratch: Scratch
    store: Callable[[], None]


def title_of(target: Target) -> str:
    return target.mount.path if target.mount else target.namespace.title


def gets_pattern(target: Target, facts: Facts, options: Options) -> bool:
    if target.mount:
        return target.wants_dax and not (target.nothing_to_measure or target.is_meant_read_only)
    return is_scratch(target, facts, options.scratch)


def store(facts: Facts, options: Options, left_over: Sequence[Scratch], deferred: bool) -> None:
    """Raises Refused. Whatever was written by then is in the notes, for the caller to clear away."""
    targets = select(facts, ()).targets
    reasons = _obstacles(facts, options, targets)
    with ExitStack() as cleanup:
        ready: list[_Ready] = []

        def prepare(target: Target) -> None:
            ready.append(_prepare(target, facts, options, left_over, cleanup))

        for target in targets:
            if not facts.node.unknown and gets_pattern(target, facts, options):
                reasons += _trouble_with(target.title, partial(prepare, target), options)
        if reasons:
            raise Refused(reasons)

        scratch = [*left_over, *(each.scratch for each in ready)]
        notes.write(Notes(None, scratch))
        timer.install()
        for each in ready:
            reasons = _trouble_with(each.scratch.title, each.store, options)
            if reasons:
                raise Refused(reasons)
    seeds = {each.scratch.seed: each.scratch.title for each in ready}
    trial = Trial(facts.node.host.boot_id, time.time(), deferred, seeds, snapshot.take(facts, targets))
    notes.write(Notes(trial, scratch))


def _obstacles(facts: Facts, options: Options, targets: Sequence[Target]) -> list[str]:
    if facts.node.unknown:
        return [f"The node can't be read: {reason}." for reason in facts.node.unknown]
    reasons = []
    has_namespace = any(target.mount or target.declared or not target.nothing_to_measure for target in targets)
    if not has_namespace and not facts.has_cxl_ram:
        reasons.append("No namespace is mounted or in devdax mode, so there is nothing to test. Run site.yml first.")
    for word in options.scratch:
        try:
            devdax_named(word, facts.node)
        except NodeError as error:
            reasons.append(str(error))
    return reasons


def _trouble_with(title: str, work: Callable[[], None], options: Options) -> list[str]:
    trouble = outcome_of(work, title, options.timeout)
    return [f"No test pattern can be stored in {title}: {trouble.summary}. {trouble.remedy}"] if trouble else []


def _prepare(
    target: Target, facts: Facts, options: Options, left_over: Sequence[Scratch], cleanup: ExitStack
) -> _Ready:
    node, namespace, seconds = facts.node, target.namespace, options.timeout
    region = node.region_of(namespace).key
    scratch = Scratch(title_of(target), snapshot.id_of(namespace, node), region, pattern.new_seed())
    if target.mount:
        require_safe_to_probe(target.namespaces, node, maps_a_file=True)
        file = NamelessFile(target.mount, node, cleanup)
        scratch = scratch._replace(file_id=file.id)
        return _Ready(scratch, partial(file.store, scratch, seconds))
    original = scratch_devices.read_unused(namespace, node, seconds)
    if any(earlier.namespace == scratch.namespace for earlier in left_over):
        raise CouldNotRun("scratch-left", "it still holds the pattern of an earlier test", "Run acceptance.yml again.")
    scratch = scratch._replace(original=original.hex())
    return _Ready(scratch, partial(scratch_devices.store, scratch, namespace, seconds))
