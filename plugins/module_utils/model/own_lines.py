"""Which fstab lines daxready wrote. The marker comment doesn't prove it: people copy a line for another disk."""

from __future__ import annotations

from .identity import is_derived_uuid
from .node import FstabLine, Node


def with_copies_disowned(node: Node) -> Node:
    """If several lines have the same marker, only the one that is most likely daxready's keeps `owned_for`."""
    marked: dict[str, list[FstabLine]] = {}
    for line in node.fstab:
        if line.owned_for:
            marked.setdefault(line.owned_for, []).append(line)
    own: set[int] = set()
    for name, lines in marked.items():
        claims = {line: _claims(line, name, node) for line in lines}
        best = max(lines, key=claims.__getitem__)
        if any(claims[best]):
            own.update(line.number for line in lines if (line.source, line.path) == (best.source, best.path))
    lines = [line if line.number in own else line._replace(owned_for=None) for line in node.fstab]
    return node._replace(fstab=tuple(lines))


def _claims(line: FstabLine, name: str, node: Node) -> tuple[bool, ...]:
    """The reasons to take a line for daxready's, strongest first."""
    applied = next((applied for applied in node.record.applied if applied.name == name), None)
    known_uuids = {node.record.adopted.get(name), applied and applied.namespace} - {None}
    behind = next((n for n in node.namespaces if any(v.device == line.device for v in n.volumes)), None)
    if line.device and not behind:
        return (False,)
    uuid = line.source[len("UUID=") :] if line.source.startswith("UUID=") else ""
    in_its_place = bool(applied and applied.mount == line.path)
    # Release 1.0.0 recorded names, and not what was applied to them.
    only_name_is_known = not applied and any(name in region.names for region in node.record.regions)
    return (
        bool(behind and (behind.name == name or behind.uuid in known_uuids)),
        bool(applied and uuid == applied.filesystem_uuid),
        in_its_place,
        is_derived_uuid(uuid),
        bool(behind and not applied),
        only_name_is_known,
    )
