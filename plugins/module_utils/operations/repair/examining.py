"""Finds the damage for repair.yml. Unlike the validator, it uses earlier findings, and may mount a filesystem."""

from __future__ import annotations

import os
from contextlib import contextmanager, suppress
from typing import Iterator, Sequence

from ...adapters import reader
from ...adapters.damage import damage, file_search
from ...adapters.mounts import mounts
from ...base.errors import NodeError
from ...base.files import list_directory
from ...model.contents import users_of
from ...model.damage import Damage, Hit, Span, bad_spans, inside
from ...model.node import Namespace, Node, Volume
from ...model.paths import is_within
from . import notes

_MOUNTS = "/run/daxready-search"


def examine(node: Node, may_mount: Sequence[Namespace], seconds: float) -> list[Damage]:
    """After clearing, the damaged files can't be found. So an unused filesystem in `may_mount` is mounted first."""
    idle = [volume for namespace in may_mount for volume in _idle_and_damaged(node, namespace)]
    with _mounted_read_only(idle):
        now = reader.read_node(find_users=False) if idle else node
        found = damage.locate(now, now.namespaces, seconds)
    earlier = {each.identity: each for each in notes.read().found}
    found = [each._replace(hits=tuple(_at_usual_place(hit, idle, node) for hit in each.hits)) for each in found]
    return [each.with_earlier(earlier[each.identity]) if each.identity in earlier else each for each in found]


def _idle_and_damaged(node: Node, namespace: Namespace) -> Iterator[Volume]:
    bad = [] if users_of(namespace) else bad_spans(node.region_of(namespace), namespace)
    for volume in namespace.volumes:
        is_searchable = volume.signature and volume.signature.type in file_search.FILESYSTEMS
        if is_searchable and not volume.mounts and inside(bad, [Span(volume.start, volume.start + volume.size)]):
            yield volume


def _place_for(volume: Volume) -> str:
    return f"{_MOUNTS}/{os.path.basename(volume.device)}"


@contextmanager
def _mounted_read_only(volumes: Sequence[Volume]) -> Iterator[None]:
    try:
        for volume in volumes:
            os.makedirs(_MOUNTS, mode=0o700, exist_ok=True)
            os.makedirs(_place_for(volume), exist_ok=True)
            with suppress(NodeError):  # its contents then stay unknown
                mounts.mount(volume.device, _place_for(volume), ",".join(file_search.FILESYSTEMS), ["ro"])
        yield
    finally:
        if volumes:
            remove_own_mounts()


def remove_own_mounts() -> None:
    """Also those that a killed run has left."""
    for name in list_directory(_MOUNTS):
        if mounts.is_mounted(f"{_MOUNTS}/{name}"):
            mounts.unmount(f"{_MOUNTS}/{name}")
        os.rmdir(f"{_MOUNTS}/{name}")
    with suppress(FileNotFoundError):
        os.rmdir(_MOUNTS)


def _at_usual_place(hit: Hit, volumes: Sequence[Volume], node: Node) -> Hit:
    """Under the mount point that fstab gives, or else as DEVICE:/PATH."""
    for volume in volumes:
        if hit.path and is_within(hit.path, _place_for(volume)):
            usual = next((line.path for line in node.fstab if line.device == volume.device), f"{volume.device}:")
            return hit._replace(path=usual + hit.path[len(_place_for(volume)) :])
    return hit
