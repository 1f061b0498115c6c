"""What the operator last declared for a node, as exported entries. Pure."""

from __future__ import annotations

from typing import Any

from ...base.errors import InputError
from ...base.units import exact_size
from ...layout.declaration import declarations_of
from ...layout.declared import Layout
from ...layout.namespace_keys import AS_RAM, SYSTEM_RAM, Entry
from ...matching import drift, intent
from ...matching.audit import audit
from ...matching.binding import Binding, paths_of, resolve
from ...matching.numbering import number_regions
from ...model.node import Namespace, Node, Volume

# An exported entry stands for one namespace, so it gets its own name, place and size.
_PLACING_KEYS = ("name", "size", "count", "sockets", "regions", "uuid", "mount", "adopt", "state")
# These are described from the node. Any other key is exported as it was last declared.
_VISIBLE_KEYS = ("mode", "map", "filesystem", "mount_options", "dax", "certify", "movable")


def last_layout(node: Node) -> Layout:
    try:
        return intent.stored_layout(node) or Layout()
    except InputError:
        return Layout()


class Wishes:
    def __init__(self, node: Node) -> None:
        layout = last_layout(node)
        numbering = number_regions(node, layout)
        wanted = resolve(node, layout, numbering).wanted
        known = {(region.key, name) for region in node.record.regions for name in region.names}
        # The record may have come from another node, whose layout says nothing of this one.
        self._bindings = [w for w in wanted if (w.region.key, w.name) in known and not w.entry.absent]
        self._node, self._indexes = node, numbering.indexes
        self._expected = {expected.name: expected for expected in audit(node, layout).expectations}
        bound = {w.entry for w in wanted}
        is_own_record = any(region.key == key for region in node.regions for key, _name in known)
        self._lost = [e for e in layout.entries if e.uuid and not e.absent and e not in bound and is_own_record]
        self.names = [w.name for w in self._bindings] + [entry.name for entry in self._lost]
        self.notes = [
            f"{shortfall.found} The variables keep what was declared."
            for w in self._bindings
            for shortfall in self._expected[w.name].shortfalls
        ]

    def instead_of(self, namespace: Namespace) -> list[dict[str, Any]]:
        """The declared entries, where the namespace or its filesystem is not the one that was declared."""
        bindings = self._on(namespace)
        return [self._as_declared(w) for w in bindings] if any(map(self._is_another, bindings)) else []

    def missing(self) -> list[dict[str, Any]]:
        gone = [self._as_declared(w) for w in self._bindings if not w.namespace]
        return gone + [{"name": entry.name, "uuid": entry.uuid, **_keys_of(entry)} for entry in self._lost]

    def is_applications(self, namespace: Namespace) -> bool:
        return any(self._expected[w.name].filesystem == "none" for w in self._on(namespace))

    def binding_of(self, namespace: Namespace, volume: Volume | None) -> Binding | None:
        return next((w for w in self._on(namespace) if self._expected[w.name].volume == volume), None)

    def added_to(self, described: dict[str, Any], w: Binding, namespace: Namespace) -> dict[str, Any]:
        """A description of what is there, with the keys that can't be told from looking, or may have drifted."""
        expected, declared = self._expected[w.name], _keys_of(w.entry)
        wishes = {key: value for key, value in declared.items() if key not in _VISIBLE_KEYS}
        if expected.dax is not None and namespace.mode != "devdax":
            wishes["dax"] = expected.dax
        if expected.mount and w.mount:
            wishes["mount"] = w.mount
        options = dict.fromkeys((*described.get("mount_options", ()), *expected.mount_options))
        wishes.update({"mount_options": list(options)} if options else {})
        if namespace.system_ram:
            keys = declarations_of(Entry)
            return {**described, **{key: wishes[key] for key in wishes if AS_RAM not in keys[key].not_with}}
        if expected.filesystem != "none":
            return {**described, **wishes}
        owner = intent.device_owner(intent.Owner(None, None, None), w, namespace, self._node)
        kept = {key: value for key, value in described.items() if key != "certify"}
        kept.update({"certify": True} if expected.certify else {})
        return {**kept, **ownership(*owner), **wishes}

    def _on(self, namespace: Namespace) -> list[Binding]:
        return [w for w in self._bindings if w.namespace and w.namespace.dev == namespace.dev]

    def _is_another(self, w: Binding) -> bool:
        namespace, expected = w.namespace, self._expected[w.name]
        if not namespace or not namespace.enabled or drift.differences(w, namespace):
            return True
        if expected.system_ram:
            device = self._node.memory.device(namespace.device)
            return not (device and device.is_online_as(expected.movable))
        if namespace.system_ram:
            return w.entry.mode is not None
        if expected.volume and not paths_of(expected.volume, self._node):  # neither mounted nor in fstab
            return True
        signature = expected.volume.signature if expected.volume else None
        return expected.filesystem != "none" and (not signature or w.entry.filesystem not in (None, signature.type))

    def _as_declared(self, w: Binding) -> dict[str, Any]:
        place = {"uuid": w.entry.uuid} if w.entry.uuid else {"regions": [self._indexes[w.region.dev]]}
        entry = {"name": w.name, **place, **_keys_of(w.entry)}
        if w.entry.size:
            entry["size"] = exact_size(w.entry.size.of(w.region.size))
        applied = next((applied for applied in self._node.record.applied if applied.name == w.name), None)
        if applied and applied.movable is not None and w.entry.mode in (None, SYSTEM_RAM):
            entry.update({"mode": SYSTEM_RAM, **({} if applied.movable else {"movable": False})})
        mount = w.mount or (applied.mount if applied else None)
        return {**entry, "mount": mount} if mount else entry


def _keys_of(entry: Entry) -> dict[str, Any]:
    """As the operator would write them."""
    return {
        key: declared.write(value) if declared.write else value
        for key, declared in declarations_of(Entry).items()
        if key not in _PLACING_KEYS and (value := getattr(entry, declared.field)) not in (declared.left_out, ())
    }


def ownership(owner: str | int | None, group: str | int | None, permissions: int | None) -> dict[str, Any]:
    described = {"owner": owner, "group": group, "permissions": None if permissions is None else f"{permissions:04o}"}
    return {key: value for key, value in described.items() if value is not None}
