"""The value of a key that is left out: what daxready last applied or adopted, not what the node has drifted to."""

from __future__ import annotations

from typing import NamedTuple

from ..layout import variables
from ..layout.declared import Layout
from ..layout.entries import DEFAULT_ENTRY, parse_entries
from ..layout.namespace_keys import Entry
from ..model.identity import is_own_filesystem, lasting_id
from ..model.node import FstabLine, Namespace, Node, Ownership, Volume
from ..model.record import Applied
from ..model.refusal import Refusal
from .binding import Binding, lines_for, paths_of, real_path


class Owner(NamedTuple):
    uid: int | None
    gid: int | None
    permissions: int | None

    def holds_for(self, actual: Ownership | Owner | None) -> bool:
        return all(wanted in (None, found) for wanted, found in zip(self, actual or (None,) * 3))

    def or_else(self, other: Owner) -> Owner:
        return Owner(*(theirs if mine is None else mine for mine, theirs in zip(self, other)))


def stored_layout(node: Node) -> Layout | None:
    """The layout that the node was last provisioned with. Raises InputError if the record holds a faulty one."""
    return None if node.record.declared is None else variables.parse(node.record.declared)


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


def declared_owner(entry: Entry, node: Node) -> tuple[Owner, list[Refusal]]:
    """With a refusal for each account that the node doesn't have."""
    ids: list[int | None] = []
    unknown = []
    for key, account, known in (("owner", entry.owner, node.users), ("group", entry.group, node.groups)):
        ids.append(known.get(account) if isinstance(account, str) else account)
        if account is not None and ids[-1] is None:
            found = f"{entry.name}: the {key} {account} doesn't exist on this node."
            unknown.append(
                Refusal("unknown-account", found, "Create it first, or use the numeric ID that it will have.")
            )
    return Owner(ids[0], ids[1], entry.permissions), unknown


def device_owner(declared: Owner, binding: Binding, namespace: Namespace, node: Node) -> Owner:
    """Of an application's device."""
    rule = next((rule for rule in node.rules if rule.name == binding.name), None)
    earlier = applied_to(binding, namespace, node) or rule
    return declared.or_else(Owner(earlier.uid, earlier.gid, earlier.permissions)) if earlier else declared


def is_to_be_measured(binding: Binding, namespace: Namespace, node: Node) -> bool:
    """The key `certify`, of a namespace that is an application's."""
    if binding.entry.certify is not None:
        return binding.entry.certify
    applied = applied_to(binding, namespace, node)
    return bool(applied and applied.certify)


def dax_wish(binding: Binding, namespace: Namespace, volume: Volume | None, node: Node) -> bool | None:
    """None if the operator never set it. Adopting a filesystem without DAX doesn't count as `dax: false`."""
    if binding.entry.dax is not None:
        return binding.entry.dax
    applied = applied_to(binding, namespace, node, volume)
    if applied and applied.dax and namespace.mode == "fsdax":
        return True
    # On a filesystem that daxready made, only `dax: false` can have turned it off.
    if applied and applied.dax is False and volume and is_own_filesystem(namespace, volume):
        return False
    return None


def option_wishes(binding: Binding, namespace: Namespace, volume: Volume | None, node: Node) -> tuple[str, ...]:
    if binding.entry.mount_options is not None:
        return binding.entry.mount_options
    applied = applied_to(binding, namespace, node, volume)
    is_same_type = applied and volume and volume.signature and applied.filesystem == volume.signature.type
    return applied.mount_options if applied and is_same_type else ()
