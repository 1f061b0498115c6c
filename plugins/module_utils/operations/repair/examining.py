"""Finds the damage for repair.yml. Unlike the validator, it uses earlier findings, and may mount a filesystem."""

from __future__ import annotations

from contextlib import suppress
from typing import Iterator, Sequence

from ...adapters import reader
from ...adapters.damage import damage, file_search
from ...adapters.mounts import search_mounts
from ...apply.gate import Gate
from ...base.errors import NodeError
from ...model.contents import users_of
from ...model.damage import Damage, Hit, Notes, Span, bad_spans, inside
from ...model.identity import lasting_id
from ...model.node import Namespace, Node
from ...model.paths import is_within
from ...planner.plan import Step
from .actions import MountForSearch
from .planning import STAGE


def examine(node: Node, notes: Notes, may_mount: Sequence[Namespace], seconds: float) -> list[Damage]:
    """After clearing, the damaged files can't be found. So an unused filesystem in `may_mount` is mounted first."""
    idle = [action for namespace in may_mount for action in _idle_and_damaged(node, notes, namespace)]
    try:
        for action in idle:
            with suppress(NodeError):  # its contents then stay unknown
                Gate(node, "repair").admit(Step(STAGE, action))
                search_mounts.mount(action.device, file_search.FILESYSTEMS)
        now = reader.read_node(find_users=False) if idle else node
        found = damage.locate(now, now.namespaces, seconds)
    finally:
        if idle:
            search_mounts.remove_all()
    earlier, devices = {each.identity: each for each in notes.found}, [action.device for action in idle]
    found = [each._replace(hits=tuple(_at_usual_place(hit, devices, node) for hit in each.hits)) for each in found]
    return [each.with_earlier(earlier[each.identity]) if each.identity in earlier else each for each in found]


def _idle_and_damaged(node: Node, notes: Notes, namespace: Namespace) -> Iterator[MountForSearch]:
    """Not one that has lost metadata: even a read-only mount replays the log."""
    region = node.region_of(namespace)
    bad = [] if users_of(namespace) else bad_spans(region, namespace)
    held = [work.start for work in notes.unchecked if work.identity == lasting_id(region, namespace)]
    for volume in namespace.volumes:
        is_searchable = volume.signature and volume.signature.type in file_search.FILESYSTEMS
        is_hit = inside(bad, [Span(volume.start, volume.start + volume.size)])
        if is_searchable and is_hit and not volume.mounts and volume.start not in held:
            yield MountForSearch(namespace, volume.device)


def _at_usual_place(hit: Hit, devices: Sequence[str], node: Node) -> Hit:
    """Under the mount point that fstab gives, or else as DEVICE:/PATH."""
    for device in devices:
        place = search_mounts.place_for(device)
        if hit.path and is_within(hit.path, place):
            usual = next((line.path for line in node.fstab if line.device == device), f"{device}:")
            return hit._replace(path=usual + hit.path[len(place) :])
    return hit
