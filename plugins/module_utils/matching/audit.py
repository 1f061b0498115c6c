"""Holds a node against its declared layout, for the validator and for the pmem_devices fact."""

from __future__ import annotations

from typing import NamedTuple

from ..layout.declared import Layout
from ..model.node import Namespace, Node, Volume
from ..model.refusal import Refusal
from . import drift, intent, ram, shortfalls
from .binding import Binding, resolve
from .numbering import Numbering, describe_missing, number_regions
from .shortfalls import PROVISION


class Expectation(NamedTuple):
    name: str
    namespace: Namespace | None = None
    volume: Volume | None = None
    mount: str | None = None
    dax: bool | None = None
    filesystem: str | None = None
    align: int | None = None
    shortfalls: tuple[Refusal, ...] = ()
    certify: bool = False  # of an application's namespace: its filesystems are measured all the same
    mount_options: tuple[str, ...] = ()
    tried_options: tuple[str, ...] = ()  # those that daxready applied, and so knows the kernel to take
    entry: str | None = None  # the name of the item of pmem_namespaces that declares it
    system_ram: bool = False
    movable: bool = True  # of system RAM


class Audit(NamedTuple):
    expectations: tuple[Expectation, ...]
    missing_regions: tuple[str, ...]


def audit(node: Node, layout: Layout) -> Audit:
    numbering = number_regions(node, layout)
    resolution = resolve(node, layout, numbering)
    expectations = [
        _expect(w, node, numbering)._replace(entry=w.entry.name) for w in resolution.wanted if not w.entry.absent
    ]
    for w in resolution.wanted:
        if w.entry.absent and w.namespace and (w.region.labels == "present" or w.namespace.uuid):
            still_there = Refusal("not-absent", f"{w.name} is declared absent, but it exists.", PROVISION)
            expectations.append(Expectation(w.name, shortfalls=(still_there,)))
    refusals = resolution.refusals
    if not node.regions and not numbering.missing and any(not entry.absent for entry in layout.entries):
        refusals += (Refusal("no-regions", "Namespaces are declared, but the node has no region.", PROVISION),)
    if refusals:
        expectations.append(Expectation("pmem_namespaces", shortfalls=refusals))
    return Audit(tuple(expectations), tuple(map(describe_missing, numbering.missing)))


def _expect(w: Binding, node: Node, numbering: Numbering) -> Expectation:
    entry, namespace = w.entry, w.namespace
    declared = Expectation(w.name, namespace, None, w.mount, entry.dax, entry.filesystem, entry.align)
    if not namespace:
        missing = Refusal("namespace-missing", f"{w.name} is declared, but the node doesn't have it.", PROVISION)
        return declared._replace(shortfalls=(missing,))
    if not namespace.enabled:
        remedy = f"Run site.yml, or run `ndctl enable-namespace {namespace.dev}`."
        return declared._replace(shortfalls=(Refusal("namespace-disabled", f"{w.name} is disabled.", remedy),))
    found = list(shortfalls.of_namespace(w, namespace, numbering))
    if namespace.mode == "devdax" and ram.is_meant_as_ram(w, namespace, node):
        found += ram.boot_shortfalls(w, namespace, node)
        movable = ram.is_to_be_movable(w, namespace, node)
        return declared._replace(filesystem="none", system_ram=True, movable=movable, shortfalls=tuple(found))
    if drift.is_applications(w, namespace, node):
        found += shortfalls.of_device(w, namespace, node)
        certify = intent.is_to_be_measured(w, namespace, node)
        return declared._replace(mount=None, filesystem="none", certify=certify, shortfalls=tuple(found))
    volume = drift.kept_volume(w, namespace, node) or next((v for v in namespace.volumes if v.mounts), None)
    path = intent.mount_path(w, namespace, volume, node)
    found += shortfalls.of_filesystem(w, namespace, volume, path, node)
    applied = intent.applied_to(w, namespace, node, volume)
    return declared._replace(
        volume=volume,
        mount=path,
        dax=intent.dax_wish(w, namespace, volume, node),
        shortfalls=tuple(found),
        mount_options=intent.option_wishes(w, namespace, volume, node),
        tried_options=(*applied.adopted_options, *applied.mount_options) if applied else (),
    )
