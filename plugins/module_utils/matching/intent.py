"""What a key that is left out stands for: the value that daxready last applied or adopted, never what has drifted."""

from __future__ import annotations

from ..layout.declared import Entry
from ..layout.entries import DEFAULT_ENTRY, parse_entries
from ..model.identity import lasting_id
from ..model.node import FstabLine, Namespace, Node, Volume
from ..model.record import Applied
from .binding import Binding, lines_for, paths_of, real_path


def applied_to(binding: Binding, namespace: Namespace, node: Node, volume: Volume | None = None) -> Applied | None:
    """Found by the namespace's identity, so another node's record, or a namespace made anew, has none."""
    identity = lasting_id(binding.region, namespace)
    known = [applied for applied in node.record.applied if applied.namespace == identity]
    uuid = volume.signature.uuid if volume and volume.signature else None
    by_name = [applied for applied in known if applied.name == binding.name]
    renamed = [applied for applied in known if applied.filesystem_uuid == uuid]
    return next(iter(by_name + renamed), None)


def last_declared(binding: Binding, node: Node) -> Entry | None:
    """The entry of the last finished run. In a record of release 1.0.0, this is all that is known of the intent."""
    declared = node.record.declared
    if declared is None:
        return None
    entries = parse_entries(declared["pmem_namespaces"], []) if "pmem_namespaces" in declared else (DEFAULT_ENTRY,)
    alike = [entry for entry in entries if entry.name == binding.entry.name and not entry.absent]
    same_place = [
        entry for entry in alike if (entry.sockets, entry.regions) == (binding.entry.sockets, binding.entry.regions)
    ]
    return next(iter(same_place + alike), None)


def own_line(binding: Binding, node: Node) -> FstabLine | None:
    return next((line for line in node.fstab if line.owned_for == binding.name), None)


def mount_path(binding: Binding, namespace: Namespace, volume: Volume | None, node: Node) -> str:
    """Where the filesystem belongs."""
    applied, line = applied_to(binding, namespace, node, volume), own_line(binding, node)
    theirs = [other.path for other in lines_for(volume, node) if not other.owned_for] if volume and not line else []
    choices = [
        binding.mount,
        *theirs,
        applied and applied.mount,
        line and line.path,
        *(paths_of(volume, node) if volume else ()),
    ]
    path = next((path for path in choices if path and path.startswith("/")), binding.default_mount)
    return real_path(path, node)
