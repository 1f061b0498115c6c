"""Which namespace a word means: any word to look at it, and only a lasting one to overwrite it (safety rule 10)."""

from __future__ import annotations

import os
from typing import Iterable

from ..base.quoting import quoted
from ..model.identity import uuids_of
from ..model.node import Namespace, Node
from ..model.ram import spellings
from ..model.refusal import Refusal, Refused


def is_among(word: str, names: Iterable[str | None]) -> bool:
    """A path also counts for what it leads to, as /dev/daxready/data0 does for its device."""
    return bool(word) and not {word, os.path.realpath(word)}.isdisjoint(names)


def means_whole(word: str, namespace: Namespace, node: Node) -> bool:
    """By its name, its link's name, the kernel's name, its device, or either of its UUIDs."""
    links = [name for name, device in node.links.items() if device == namespace.device]
    is_uuid = word.lower() in (namespace.label_uuid, *(spellings(namespace.info_uuid) if namespace.info_uuid else ()))
    return is_uuid or is_among(word, (namespace.name, namespace.dev, namespace.device, *links))


def namespaces_meant(word: str, node: Node) -> list[Namespace]:
    """Also by a partition or a mount point. Labels can share a name, so there may be several."""

    def other_names(namespace: Namespace) -> list[str]:
        return [*(volume.device for volume in namespace.volumes), *(mount.path for mount in namespace.mounts)]

    return [n for n in node.namespaces if means_whole(word, n, node) or is_among(word, other_names(n))]


def namespaces_named(word: str, node: Node) -> list[Namespace]:
    """By a name, a UUID, a link of daxready's or a mount point. A boot can give a device's number to another."""

    def is_named(namespace: Namespace) -> bool:
        uuids = uuids_of(namespace)
        # By the rule, since anybody can make a link.
        links = [rule.name for rule in node.rules if rule.uuid in uuids]
        adopted = [name for name, uuid in node.record.adopted.items() if uuid in uuids]
        names = (namespace.name, *adopted, *links, None if namespace.uuid else node.region_of(namespace).origin)
        is_link = os.path.normpath(word) in (f"/dev/daxready/{link}" for link in links)
        is_mount = word.startswith("/") and is_among(word, (mount.path for mount in namespace.mounts))
        return word in names or word.lower() in uuids or is_link or is_mount

    return list(filter(is_named, node.namespaces)) if word else []


def lasting_name(namespace: Namespace, node: Node) -> str | None:
    """The plainest word that names this namespace and no other."""
    words = (namespace.name, namespace.uuid, *(m.path for m in namespace.mounts), node.region_of(namespace).origin)
    return next((w for w in words if w and [n.dev for n in namespaces_named(w, node)] == [namespace.dev]), None)


def to_overwrite(word: str, node: Node, setting: str) -> Namespace:
    """Raises Refused unless the word, which `setting` lists, names exactly one namespace."""
    named = namespaces_named(word, node)
    if len(named) == 1:
        return named[0]
    lists = f"{setting} lists {quoted(word)}"
    numbered = namespaces_meant(word, node) or namespaces_meant(f"/dev/{word}", node)
    if named:
        remedy = f"List a UUID instead: {' or '.join(filter(None, (n.uuid for n in named)))}."
        raise Refused(Refusal("ambiguous-name", f"{lists}, but several namespaces have that name.", remedy))
    if numbered:
        name = lasting_name(numbered[0], node)
        found = f"{lists}, which goes by a device number. After a reboot, that number can be another namespace's."
        remedy = f"Now it leads to {name}: if you mean that namespace, list {name} instead."
        raise Refused(Refusal("device-number", found, remedy if name else "Mount it, and list the mount point."))
    names = ", ".join(filter(None, (lasting_name(namespace, node) for namespace in node.namespaces))) or "none"
    found = f"{lists}, but this node has no such namespace. It has: {names}."
    raise Refused(Refusal("no-match", found, "Correct the name, or set it only for the nodes that have it."))
