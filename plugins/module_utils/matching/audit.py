"""Holds a node against its declared layout, for the validator and for the pmem_devices fact."""

from __future__ import annotations

from typing import Iterator, NamedTuple

from ..layout.declared import Layout
from ..model.node import Namespace, Node, Volume
from ..model.refusal import Refusal
from . import drift
from .binding import Binding, resolve
from .intent import mount_path
from .numbering import describe_missing, number_regions

_PROVISION = "Run site.yml; it says if it needs consent."


class Expectation(NamedTuple):
    name: str
    namespace: Namespace | None = None
    volume: Volume | None = None
    mount: str | None = None
    dax: bool | None = None
    filesystem: str | None = None
    align: int | None = None
    shortfalls: tuple[Refusal, ...] = ()


class Audit(NamedTuple):
    expectations: tuple[Expectation, ...]
    missing_regions: tuple[str, ...]


def audit(node: Node, layout: Layout) -> Audit:
    numbering = number_regions(node, layout)
    resolution = resolve(node, layout, numbering)
    expectations = [_expect(w, node) for w in resolution.wanted if not w.entry.absent]
    for w in resolution.wanted:
        if w.entry.absent and w.namespace and (w.region.labels == "present" or w.namespace.uuid):
            still_there = Refusal("not-absent", f"{w.name} is declared absent, and is there.", _PROVISION)
            expectations.append(Expectation(w.name, shortfalls=(still_there,)))
    refusals = resolution.refusals
    if not node.regions and not numbering.missing and any(not entry.absent for entry in layout.entries):
        refusals += (Refusal("no-regions", "Namespaces are declared, and the node has no region.", _PROVISION),)
    if refusals:
        expectations.append(Expectation("pmem_namespaces", shortfalls=refusals))
    return Audit(tuple(expectations), tuple(map(describe_missing, numbering.missing)))


def _expect(w: Binding, node: Node) -> Expectation:
    entry, namespace = w.entry, w.namespace
    declared = Expectation(w.name, namespace, None, w.mount, entry.dax, entry.filesystem, entry.align)
    if not namespace:
        missing = Refusal("namespace-missing", f"{w.name} is declared, and the node doesn't have it.", _PROVISION)
        return declared._replace(shortfalls=(missing,))
    if not namespace.enabled:
        disabled = Refusal(
            "namespace-disabled", f"{w.name} is disabled.", f"Run `ndctl enable-namespace {namespace.dev}`."
        )
        return declared._replace(shortfalls=(disabled,))
    found = [Refusal("differs", f"{w.name} {how}.", _PROVISION) for how in drift.differences(w, namespace)]
    if drift.is_applications(w, namespace, node):
        if namespace.uuid and not namespace.system_ram and node.links.get(w.name) != namespace.device:
            found.append(Refusal("link-missing", f"/dev/daxready/{w.name} doesn't lead to {w.name}.", "Run site.yml."))
        return declared._replace(mount=None, filesystem="none", shortfalls=tuple(found))
    volume = drift.kept_volume(w, namespace, node) or next((v for v in namespace.volumes if v.mounts), None)
    path = mount_path(w, namespace, volume, node)
    found.extend(_filesystem_shortfalls(w, volume, path, node))
    dax = False if namespace.mode == "sector" else entry.dax
    return declared._replace(volume=volume, mount=path, dax=dax, shortfalls=tuple(found))


def _filesystem_shortfalls(w: Binding, volume: Volume | None, path: str, node: Node) -> Iterator[Refusal]:
    if not volume:
        yield Refusal("filesystem-missing", f"{w.name} has no filesystem that belongs at {path}.", _PROVISION)
        return
    if volume.signature and w.entry.filesystem not in (None, volume.signature.type):
        yield Refusal("differs", f"{w.name} holds {volume.signature.type}, not {w.entry.filesystem}.", _PROVISION)
    on_top = next((mount for mount in reversed(node.mounts) if mount.path == path), None)
    if not any(mount.path == path for mount in volume.mounts):
        elsewhere = f"; it is at {volume.mounts[0].path}" if volume.mounts else ""
        listed = any(line.device == volume.device and line.path == path for line in node.fstab)
        remedy = f"Run `mount {_quoted(path)}`." if listed and not on_top and not elsewhere else "Run site.yml."
        yield Refusal("not-mounted", f"{w.name} is not mounted at {path}{elsewhere}.", remedy)
    elif on_top and on_top not in volume.mounts:
        found = f"{w.name} is hidden by {on_top.source}, mounted over {path}."
        yield Refusal("mounted-over", found, f"Run `umount {_quoted(path)}`.")


def _quoted(path: str) -> str:
    import shlex  # only on the way to a failure

    return shlex.quote(path)
