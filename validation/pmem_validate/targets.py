"""What there is to measure on a node, and which of it the operator asked for."""

from __future__ import annotations

from collections import Counter
from typing import Iterator, NamedTuple, Sequence

from ...plugins.module_utils.contracts.checks import Result
from ...plugins.module_utils.contracts.module_reading import DeclaredRam
from ...plugins.module_utils.matching.audit import Expectation
from ...plugins.module_utils.matching.targets import is_among, means_whole, namespaces_named
from ...plugins.module_utils.model import options
from ...plugins.module_utils.model.node import (
    FstabLine,
    Module,
    Mount,
    Namespace,
    Node,
    Region,
    Signature,
    Volume,
    asks_for_dax,
)
from .declared_ram import declared_ram
from .facts import Facts
from .result import skipped


class Target(NamedTuple):
    """A mounted filesystem, or else a whole namespace."""

    namespace: Namespace
    volume: Volume | None = None
    mount: Mount | None = None
    declared: Expectation | None = None
    boot_entry: FstabLine | None = None
    stacked: bool = False  # the filesystem is on device-mapper, md or a loop device
    also_on: tuple[Namespace, ...] = ()  # the other namespaces under a stacked filesystem
    signature_above: Signature | None = None  # a stacked filesystem's
    has_namesake: bool = False  # another target has the same name or mount point

    @property
    def title(self) -> str:
        name, device = (self.mount.path, self.device) if self.mount else (self.namespace.title, self.namespace.dev)
        return f"{name} ({device})" if self.has_namesake else name

    @property
    def signature(self) -> Signature | None:
        return self.signature_above if self.stacked or not self.volume else self.volume.signature

    @property
    def is_applications(self) -> bool:
        """Its contents are judged only if the operator names it."""
        return bool(self.declared and self.declared.filesystem == "none" and not self.declared.certify)

    @property
    def is_provisioned(self) -> bool:
        """The layout declares this very mount."""
        return bool(self.mount and self.declared and self.declared.mount == self.mount.path and not self.stacked)

    @property
    def is_mended_by_site(self) -> bool:
        """site.yml doesn't edit other people's fstab lines."""
        return self.is_provisioned and not (self.boot_entry and not self.boot_entry.owned_for)

    @property
    def is_meant_read_only(self) -> bool:
        asked = self.boot_entry.options if self.boot_entry else ()
        if self.declared and self.is_provisioned:
            asked = self.declared.mount_options
        return bool(self.mount and "ro" in self.mount.options and "ro" in options.counting(asked))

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
    def is_ram(self) -> bool:
        """It is system RAM, or is declared so and ram-tier says why it isn't."""
        is_declared = self.declared is not None and self.declared.system_ram
        return self.namespace.system_ram or (is_declared and self.namespace.mode == "devdax")

    @property
    def nothing_to_measure(self) -> Result | None:
        if self.is_ram and self.declared and self.declared.system_ram:
            return skipped("system-ram", "declared as system RAM, which the check ram-tier measures")
        if self.is_ram:
            return skipped("system-ram", "in use as system RAM")
        if not self.namespace.enabled or not self.namespace.device:
            return skipped("namespace-disabled", "the namespace is disabled")
        if self.namespace.mode == "devdax" or self.mount:
            return None
        if self.is_applications:
            return skipped("application-owned", "an application uses the device directly")
        return skipped("not-mounted", "no filesystem on it is mounted")

    def answers_to(self, word: str, node: Node) -> bool:
        """A partition or a mount point means only its own filesystem, and a namespace means all of its filesystems."""
        mounts = (*self.volume.mounts, *self.volume.mounts_above) if self.volume else ()
        paths = [mount.path for mount in mounts if self.mount and mount.device_number == self.mount.device_number]
        if is_among(word, (self.title, self.device, *paths)) or (
            self.declared and names_expectation(word, self.declared)
        ):
            return True
        if self.signature and word.lower() == (self.signature.uuid or "").lower() != "":
            return True
        return any(means_whole(word, namespace, node) for namespace in self.namespaces)


class Scope(NamedTuple):
    targets: tuple[Target, ...]
    regions: tuple[Region, ...]
    modules: tuple[Module, ...]
    expectations: tuple[Expectation, ...]
    whole_node: bool = True
    unmatched: tuple[str, ...] = ()  # words that name nothing
    ram: tuple[DeclaredRam, ...] = ()


def names_expectation(word: str, expectation: Expectation) -> bool:
    return is_among(word, (expectation.name, expectation.mount))


def is_scratch(target: Target, facts: Facts, words: Sequence[str]) -> bool:
    """The check nt-store reports a word that names no devdax, or several."""
    named = ([namespace.dev for namespace in namespaces_named(word, facts.node)] for word in words)
    return target.namespace.mode == "devdax" and [target.namespace.dev] in named


def select(facts: Facts, words: Sequence[str]) -> Scope:
    """What the operator names is measured, whatever the layout says of it."""
    node, expectations = facts.node, facts.audit.expectations
    targets = _all_targets(facts, of_applications=bool(words))
    if not words:
        return Scope(targets, node.regions, facts.modules, expectations, ram=tuple(declared_ram(facts)))
    targets = tuple(target for target in targets if any(target.answers_to(word, node) for word in words))
    declared = [target.declared for target in targets]
    expectations = tuple(e for e in expectations if e in declared or any(names_expectation(word, e) for word in words))
    used = {node.region_of(namespace).dev for target in targets for namespace in target.namespaces}
    regions = tuple(region for region in node.regions if region.dev in used)
    modules = tuple(module for module in node.modules if any(module.dev in region.modules for region in regions))
    ram = tuple(
        each
        for each in declared_ram(facts)
        if any(e.name == each.name for e in expectations) or any(_names_ram(word, each) for word in words)
    )
    unmatched = tuple(
        word
        for word in words
        if not any(t.answers_to(word, node) for t in targets)
        and not any(names_expectation(word, e) for e in expectations)
        and not any(_names_ram(word, each) for each in ram)
    )
    return Scope(targets, regions, modules, expectations, False, unmatched, ram)


def _names_ram(word: str, ram: DeclaredRam) -> bool:
    return is_among(word, (ram.name, ram.device and f"/dev/{ram.device.dev}"))


def all_filesystems(facts: Facts) -> list[Target]:
    return [target for target in _all_targets(facts, of_applications=True) if target.mount]


def mounts_with_log_on(namespace: Namespace, node: Node) -> list[Mount]:
    """XFS can keep its log, or its realtime section, on another device."""
    devices = {volume.device for volume in namespace.volumes}

    def uses_it(mount: Mount) -> bool:
        return any(is_among(options.value_of(name, mount.options) or "", devices) for name in ("logdev", "rtdev"))

    return [mount for mount in node.mounts if mount.filesystem == "xfs" and uses_it(mount)]


def _all_targets(facts: Facts, of_applications: bool) -> tuple[Target, ...]:
    targets: dict[str, Target] = {}
    for namespace in facts.node.namespaces:
        for target in _targets_on(namespace, facts):
            key = target.mount.device_number if target.mount else namespace.dev
            first = targets.get(key)
            targets[key] = _joined(first, target) if first else target
    names = Counter(namespace.title for namespace in facts.node.namespaces)
    on_top = {mount.path: mount.device_number for mount in facts.node.mounts}
    paths = Counter(target.mount.path for target in targets.values() if target.mount)
    found: dict[str, Target] = {}
    for key, target in targets.items():
        if target.mount and (of_applications or not target.is_applications):
            is_beneath = paths[target.mount.path] > 1 and on_top.get(target.mount.path) != key
            found[key] = target._replace(has_namesake=is_beneath)
            continue
        for namespace in target.namespaces:
            declared = next(iter(_declarations_of(namespace, facts)), None)
            found[namespace.dev] = Target(namespace, declared=declared, has_namesake=names[namespace.title] > 1)
    return tuple(found.values())


def _joined(first: Target, other: Target) -> Target:
    """A filesystem that spans namespaces is measured if any of them asks for that."""
    declared = other.declared if first.is_applications else first.declared
    is_new = other.namespace not in first.namespaces
    return first._replace(declared=declared, also_on=(*first.also_on, other.namespace) if is_new else first.also_on)


def _declarations_of(namespace: Namespace, facts: Facts) -> list[Expectation]:
    return [e for e in facts.audit.expectations if e.namespace and e.namespace.dev == namespace.dev]


def _targets_on(namespace: Namespace, facts: Facts) -> list[Target]:
    own = _declarations_of(namespace, facts)
    mounted = [target for volume in namespace.volumes for target in _filesystems_on(namespace, volume, own, facts)]
    return mounted or [Target(namespace, declared=own[0] if own else None)]


def _filesystems_on(namespace: Namespace, volume: Volume, own: list[Expectation], facts: Facts) -> Iterator[Target]:
    declared = next((e for e in own if e.volume is None or e.volume.device == volume.device), None)
    boot_entries = {line.path: line for line in reversed(facts.node.fstab)}  # systemd takes the first
    mounts = (*volume.mounts, *volume.mounts_above)

    def rank(mount: Mount) -> tuple[bool, ...]:
        """A filesystem that is mounted in several places is measured in its main one."""
        is_declared = declared is not None and mount.path == declared.mount
        return is_declared, mount.root == "/", "ro" not in mount.options, mount.path in boot_entries

    for number in dict.fromkeys(mount.device_number for mount in mounts):
        main = max((mount for mount in mounts if mount.device_number == number), key=rank)
        target = Target(namespace, volume, main, declared, boot_entries.get(main.path), main not in volume.mounts)
        yield target._replace(signature_above=facts.signatures_above.get(main.source))
