"""What there is to measure on a node, and which of it the operator asked for."""

from __future__ import annotations

from contextlib import suppress
from typing import Iterator, NamedTuple, Sequence

from ...plugins.module_utils.contracts.checks import Result
from ...plugins.module_utils.matching.audit import Expectation
from ...plugins.module_utils.matching.targets import NotScratch, is_among, means_whole, scratch_namespace
from ...plugins.module_utils.model.node import FstabLine, Module, Mount, Namespace, Node, Region, Volume, asks_for_dax
from .facts import Facts
from .result import skipped


class Target(NamedTuple):
    """A mounted filesystem, or else a whole namespace."""

    namespace: Namespace
    volume: Volume | None = None
    mount: Mount | None = None
    declared: Expectation | None = None
    boot_entry: FstabLine | None = None
    stacked: bool = False  # the filesystem is on device-mapper or md
    also_on: tuple[Namespace, ...] = ()  # the other namespaces under a stacked filesystem

    @property
    def title(self) -> str:
        return self.mount.path if self.mount else self.namespace.title

    @property
    def namespaces(self) -> tuple[Namespace, ...]:
        return (self.namespace, *self.also_on)

    @property
    def device(self) -> str:
        if self.mount and self.stacked:
            return self.mount.source
        return self.volume.device if self.volume else self.namespace.device or ""

    @property
    def wants_dax(self) -> bool:
        if self.declared and self.declared.dax is not None:
            return self.declared.dax
        if self.namespace.mode != "sector":
            return True
        # XFS takes -o dax where it can't do DAX, and then shows dax=never.
        asked = self.boot_entry.options if self.boot_entry else ()
        refused = self.mount is not None and "dax=never" in self.mount.options and "dax=never" not in asked
        return refused or asks_for_dax(asked)

    @property
    def nothing_to_measure(self) -> Result | None:
        if self.namespace.system_ram:
            return skipped("system-ram", "in use as system RAM")
        if not self.namespace.enabled or not self.namespace.device:
            return skipped("namespace-disabled", "the namespace is disabled")
        if self.namespace.mode == "devdax":
            return None
        if self.declared and self.declared.filesystem == "none":
            return skipped("application-owned", "the contents are the application's")
        return None if self.mount else skipped("not-mounted", "no filesystem of it is mounted")

    def answers_to(self, word: str, node: Node) -> bool:
        """A partition or a mount point means only its own filesystem, and a namespace means all of its filesystems."""
        own_names = (self.title, self.device, *(mount.path for mount in (self.volume.mounts if self.volume else ())))
        if is_among(word, own_names) or (self.declared and names_expectation(word, self.declared)):
            return True
        return any(means_whole(word, namespace, node) for namespace in self.namespaces)


class Scope(NamedTuple):
    targets: tuple[Target, ...]
    regions: tuple[Region, ...]
    modules: tuple[Module, ...]
    expectations: tuple[Expectation, ...]
    whole_node: bool = True
    unmatched: tuple[str, ...] = ()  # words that name nothing


def names_expectation(word: str, expectation: Expectation) -> bool:
    return is_among(word, (expectation.name, expectation.mount))


def is_scratch(target: Target, facts: Facts, words: Sequence[str]) -> bool:
    for word in words:
        with suppress(NotScratch):  # the check nt-store reports it
            if scratch_namespace(word, facts.node, facts.audit.expectations).dev == target.namespace.dev:
                return True
    return False


def select(facts: Facts, words: Sequence[str]) -> Scope:
    node, targets, expectations = facts.node, _all_targets(facts), facts.audit.expectations
    if not words:
        return Scope(targets, node.regions, node.modules, expectations)
    targets = tuple(target for target in targets if any(target.answers_to(word, node) for word in words))
    declared = [target.declared for target in targets]
    expectations = tuple(e for e in expectations if e in declared or any(names_expectation(word, e) for word in words))
    used = {node.region_of(namespace).dev for target in targets for namespace in target.namespaces}
    regions = tuple(region for region in node.regions if region.dev in used)
    modules = tuple(module for module in node.modules if any(module.dev in region.modules for region in regions))
    unmatched = tuple(
        word
        for word in words
        if not any(t.answers_to(word, node) for t in targets)
        and not any(names_expectation(word, e) for e in expectations)
    )
    return Scope(targets, regions, modules, expectations, False, unmatched)


def _all_targets(facts: Facts) -> tuple[Target, ...]:
    targets: dict[str, Target] = {}
    for namespace in facts.node.namespaces:
        for target in _targets_on(namespace, facts):
            key = target.mount.device_number if target.mount else namespace.dev
            first = targets.get(key)
            targets[key] = first._replace(also_on=(*first.also_on, namespace)) if first else target
    return tuple(targets.values())


def _targets_on(namespace: Namespace, facts: Facts) -> list[Target]:
    own = [e for e in facts.audit.expectations if e.namespace and e.namespace.dev == namespace.dev]
    if own and own[0].filesystem == "none":
        return [Target(namespace, declared=own[0])]
    mounted = [target for volume in namespace.volumes for target in _filesystems_on(namespace, volume, own, facts)]
    return mounted or [Target(namespace, declared=own[0] if own else None)]


def _filesystems_on(namespace: Namespace, volume: Volume, own: list[Expectation], facts: Facts) -> Iterator[Target]:
    declared = next((e for e in own if e.volume is None or e.volume.device == volume.device), None)
    boot_entries = {line.path: line for line in facts.node.fstab}
    mounts = (*volume.mounts, *facts.stacked.get(volume.device, ()))

    def rank(mount: Mount) -> tuple[bool, ...]:
        """A filesystem that is mounted in several places is measured in its main one."""
        is_declared = declared is not None and mount.path == declared.mount
        return is_declared, mount.root == "/", "ro" not in mount.options, mount.path in boot_entries

    for number in dict.fromkeys(mount.device_number for mount in mounts):
        main = max((mount for mount in mounts if mount.device_number == number), key=rank)
        yield Target(namespace, volume, main, declared, boot_entries.get(main.path), stacked=main not in volume.mounts)
