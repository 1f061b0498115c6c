"""The file that tells the boot program what to set up: a format number, and one key for each job."""

from __future__ import annotations

from typing import Any

from ..base.fields import Fields, plain
from ..model.boot import ListedRam, RamSettings


def from_fields(fields: Fields) -> dict[str, Any]:
    """Each job's settings, as they are stored."""
    stored = fields.as_stored()
    ram_from_json(stored.get("ram"))
    return {job: settings for job, settings in stored.items() if job != "format"}


def ram_to_json(settings: RamSettings) -> dict[str, Any] | None:
    return None if settings == RamSettings() else dict(plain(settings))


def ram_from_json(stored: Any) -> RamSettings:
    if stored is None:
        return RamSettings()
    fields = Fields(stored, "`ram`").with_defaults(breaks_seals=False)
    namespaces = sorted(_listed(row.with_defaults(lacks_seal=False)) for row in fields.rows("namespaces"))
    return RamSettings(tuple(namespaces), fields.flag("demotion"), fields.flag("breaks_seals"))


def _listed(row: Fields) -> ListedRam:
    name, namespace, uuid = map(row.text, ("name", "namespace", "uuid"))
    return ListedRam(name, namespace, uuid, row.flag("movable"), row.flag("at_boot"), row.flag("lacks_seal"))
