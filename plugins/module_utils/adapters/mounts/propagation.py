"""Which mounts in other mount namespaces stay when ours are unmounted.

The kernel passes an unmount from the parent mount to that parent's peers and slaves, and removes what they have
mounted on the same directory. So the parent of a copy decides whether it goes; its own propagation plays no part.
"""

from __future__ import annotations

import os
from typing import Iterator, Mapping, NamedTuple, Sequence

from ...model.node import Mount
from . import mounts


class Entry(NamedTuple):
    """A line of mountinfo."""

    mount: Mount
    id: str
    parent_id: str
    peer_group: str | None
    masters: frozenset[str]  # the peer groups of which it is a slave


Table = Mapping[str, Entry]  # what one process sees, by mount ID


def parse(mountinfo: str) -> Table:
    table = {}
    for line in filter(None, mountinfo.split("\n")):
        fields = line.split(" - ", 1)[0].split(" ")
        tags = dict(field.split(":", 1) for field in fields[6:] if ":" in field)
        masters = frozenset(tags[tag] for tag in ("master", "propagate_from") if tag in tags)
        table[fields[0]] = Entry(mounts.parse(line)[0], fields[0], fields[1], tags.get("shared"), masters)
    return table


def lasting_mounts(ours: Table, others: Mapping[str, Table], device_number: str) -> Iterator[tuple[str, Mount]]:
    """The mounts of a filesystem that outlive ours, each with the key of the first table that shows it."""
    copies = [
        (key, entry)
        for key, table in others.items()
        for entry in table.values()
        if entry.mount.device_number == device_number
    ]
    if not copies:
        return
    settled = set(ours)
    for own in ours.values():
        if own.mount.device_number == device_number:
            settled |= _unmounted_with(own, ours, list(others.values()))
    for key, entry in copies:
        if entry.id not in settled:
            settled.add(entry.id)
            yield key, entry.mount


def _unmounted_with(own: Entry, ours: Table, others: Sequence[Table]) -> set[str]:
    """The IDs of the copies that go with one of our mounts, once our mounts beneath it have gone."""
    parent = ours.get(own.parent_id)
    if parent is None or parent is own or parent.peer_group is None:
        return set()
    groups = _receiving_groups(parent.peer_group, [ours, *others])
    directory = _directory_under(own, parent)
    reached = set()
    for table in others:
        for entry in table.values():
            above = table.get(entry.parent_id)
            receives = above and (above.peer_group in groups or above.masters & groups)
            if above and receives and _directory_under(entry, above) == directory:
                reached.add(entry.id)
    children = [entry for entry in ours.values() if entry.parent_id == own.id]
    going = {copy for child in children for copy in _unmounted_with(child, ours, others)}
    # The kernel leaves a copy that has a mount of its own beneath it.
    return reached - {entry.parent_id for table in others for entry in table.values() if entry.id not in going}


def _receiving_groups(group: str, tables: Sequence[Table]) -> set[str]:
    """A peer group, and those that are its slaves, directly or not."""
    slaves = {(e.peer_group, e.masters) for table in tables for e in table.values() if e.peer_group and e.masters}
    groups = {group}
    while further := {slave for slave, masters in slaves if masters & groups} - groups:
        groups |= further
    return groups


def _directory_under(entry: Entry, parent: Entry) -> str:
    """The mount point as a path in the parent's filesystem, which is the same in every mount namespace."""
    return os.path.normpath(os.path.join(parent.mount.root, os.path.relpath(entry.mount.path, parent.mount.path)))
