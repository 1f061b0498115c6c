"""What each stored certificate passes to the next, so that a finding is reported until it is acknowledged."""

from __future__ import annotations

from typing import Any, Mapping, NamedTuple

from ...plugins.module_utils.base.errors import NodeError
from ...plugins.module_utils.base.json_text import of_type, parse_json
from ...plugins.module_utils.contracts.certificate import HistoryEntry
from ...plugins.module_utils.contracts.module_reading import ModuleReading
from ...plugins.module_utils.model.damage import LostData
from ...plugins.module_utils.model.node import Module, Namespace, Node
from ...plugins.module_utils.operations.repair.notes import NOTES
from ...plugins.module_utils.regions import health


class History(NamedTuple):
    dirty_shutdowns: Mapping[str, int] = {}  # the last count seen, by module
    handles: tuple[int, ...] = ()  # the slots that have held a module
    dirty_boots: Mapping[str, str] = {}  # by module, the boot whose dirty flag has been seen
    unacknowledged: Mapping[str, str] = {}  # by module, what was said of its dirty shutdown
    devices: Mapping[str, str] = {}  # by UUID, a namespace's device when it was first seen or last acknowledged
    acknowledged: tuple[str, ...] = ()  # the causes that this run ends
    losses: tuple[LostData, ...] = ()  # from the notes of repair.yml
    losses_problem: str | None = None  # why those can't be read
    acknowledged_losses: tuple[str, ...] = ()  # LostData.id

    @property
    def unacknowledged_losses(self) -> list[LostData]:
        if "data-lost" in self.acknowledged:
            return []
        return [loss for loss in self.losses if loss.id not in self.acknowledged_losses]

    def unseen_handles(self, node: Node) -> list[int]:
        if "module-missing" in self.acknowledged and not node.unknown:
            return []
        return sorted(set(self.handles) - {module.handle for module in node.modules})

    def dirty_shutdown(self, module: Module, reading: ModuleReading, boot_id: str) -> str | None:
        """What to warn of, if anything."""
        if "dirty-shutdown" in self.acknowledged:
            return None
        key = _key(module)
        before, now = self.dirty_shutdowns.get(key), reading.health.dirty_shutdowns
        if before is not None and now is not None:
            if now > before:
                return f"dirty shutdowns rose from {before} to {now}"
        elif is_flagged_dirty(module, reading) and self.dirty_boots.get(key) != boot_id:
            return "it has had a dirty shutdown (it lost power before it had saved all writes)"
        return self.unacknowledged.get(key)

    def earlier_device(self, namespace: Namespace) -> str | None:
        """The name that the namespace's device had, if it has another now."""
        earlier = self.devices.get(namespace.uuid or "")
        is_renumbered = namespace.device and earlier != namespace.device
        return earlier if is_renumbered and "device-renumbered" not in self.acknowledged else None


def is_flagged_dirty(module: Module, reading: ModuleReading) -> bool:
    """For Optane, the kernel shows a dirty shutdown as failed_flush too."""
    return bool(reading.health.last_shutdown_dirty) or (module.is_optane and "failed_flush" in module.flags)


def _key(module: Module) -> str:
    return module.id or module.dev


def handed_on(history: History, node: Node) -> HistoryEntry:
    """What this run can't see is kept from earlier runs."""
    counts, boots = dict(history.dirty_shutdowns), dict(history.dirty_boots)
    unacknowledged = {} if "dirty-shutdown" in history.acknowledged else dict(history.unacknowledged)
    for module in node.modules:
        reading = health.reading_of(module, node)
        warning = history.dirty_shutdown(module, reading, node.host.boot_id)
        if warning:
            unacknowledged[_key(module)] = warning
        if reading.health.dirty_shutdowns is not None:
            counts[_key(module)] = reading.health.dirty_shutdowns
        if is_flagged_dirty(module, reading):
            boots[_key(module)] = node.host.boot_id
    is_whole = not node.unknown and not history.unseen_handles(node) and all(r.enabled for r in node.regions)
    present = {namespace.uuid for namespace in node.namespaces}
    devices = {uuid: device for uuid, device in history.devices.items() if uuid in present or not is_whole}
    for namespace in node.namespaces:
        if namespace.uuid and namespace.device:
            devices[namespace.uuid] = history.earlier_device(namespace) or namespace.device
    newly_acknowledged = [loss.id for loss in history.losses if "data-lost" in history.acknowledged]
    return {
        "dirty_shutdowns": counts,
        "dirty_boots": boots,
        "unacknowledged": unacknowledged,
        "devices": devices,
        "acknowledged_losses": sorted({*history.acknowledged_losses, *newly_acknowledged}),
    }


def with_losses(history: History) -> History:
    try:
        return history._replace(losses=NOTES.read().losses)
    except NodeError as error:
        return history._replace(losses_problem=str(error))


def parse_history(text: str) -> History:
    """Without a readable certificate there is no history, as on a new node."""
    try:
        kept: Any = parse_json(text)
        topology = kept["topology"]
        stored = kept.get("history") or _of_first_release(topology)
        handles = [module["handle"] for module in topology["modules"] if module["handle"] is not None]
        return History(
            dirty_shutdowns={module: of_type(int, count) for module, count in stored["dirty_shutdowns"].items()},
            handles=tuple(sorted({of_type(int, handle) for handle in handles + topology["unseen_handles"]})),
            dirty_boots=_texts(stored["dirty_boots"]),
            unacknowledged=_texts(stored["unacknowledged"]),
            devices=_texts(stored["devices"]),
            acknowledged_losses=tuple(of_type(str, loss) for loss in stored.get("acknowledged_losses", ())),
        )
    except (ValueError, KeyError, TypeError, AttributeError):
        return History()


def _of_first_release(topology: Any) -> HistoryEntry:
    """A certificate of release 1.0.0 has only what that run saw."""
    counted = [module for module in topology["modules"] if module["id"] and module["dirty_shutdowns"] is not None]
    namespaces = [namespace for region in topology["regions"] for namespace in region["namespaces"]]
    return {
        "dirty_shutdowns": {module["id"]: module["dirty_shutdowns"] for module in counted},
        "dirty_boots": {},
        "unacknowledged": {},
        "devices": {n["uuid"]: n["device"] for n in namespaces if n["uuid"] and n["device"]},
        "acknowledged_losses": [],
    }


def _texts(stored: Any) -> dict[str, str]:
    return {key: of_type(str, text) for key, text in stored.items()}
