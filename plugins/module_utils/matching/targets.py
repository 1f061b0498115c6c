"""Which namespace a word on a command line means, for pmem-validate and pmem-bench."""

from __future__ import annotations

import os
from typing import Iterable, Sequence

from ..model.node import Namespace, Node
from .audit import Expectation


class NotScratch(Exception):
    """Says why a word that was given as scratch doesn't mean exactly one devdax."""


def is_among(word: str, names: Iterable[str | None]) -> bool:
    """A path also counts for what it leads to, as /dev/daxready/data0 does for its device."""
    return bool(word) and not {word, os.path.realpath(word)}.isdisjoint(names)


def means_whole(word: str, namespace: Namespace, node: Node) -> bool:
    """By its name, its link's name, the kernel's name, its device, or either of its UUIDs."""
    links = [name for name, device in node.links.items() if device == namespace.device]
    is_uuid = word.lower() in (namespace.label_uuid, namespace.info_uuid)
    return is_uuid or is_among(word, (namespace.name, namespace.dev, namespace.device, *links))


def namespaces_meant(word: str, node: Node, declared: Sequence[Expectation] = ()) -> list[Namespace]:
    """Also by a partition, a mount point, or a declared name. Labels can share a name, so there may be several."""

    def other_names(namespace: Namespace) -> list[str]:
        return [
            *(volume.device for volume in namespace.volumes),
            *(mount.path for mount in namespace.mounts),
            *(e.name for e in declared if e.namespace and e.namespace.dev == namespace.dev),
        ]

    return [n for n in node.namespaces if means_whole(word, n, node) or is_among(word, other_names(n))]


def scratch_namespace(word: str, node: Node, declared: Sequence[Expectation] = ()) -> Namespace:
    """A scratch device is overwritten, so a name that matches two namespaces is refused."""
    meant = namespaces_meant(word, node, declared)
    if not meant:
        raise NotScratch("this node has no such namespace")
    if len(meant) > 1:
        raise NotScratch("several namespaces have that name, so give a UUID")
    if meant[0].mode != "devdax":
        raise NotScratch(f"it is in {meant[0].mode} mode, and only a devdax has to be named as scratch")
    return meant[0]
