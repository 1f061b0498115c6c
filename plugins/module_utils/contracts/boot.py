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
    fields = Fields(stored, "`ram`")
    namespaces = [
        ListedRam(row.text("name"), row.text("namespace"), row.text("uuid"), row.flag("movable"), row.flag("at_boot"))
        for row in fields.rows("namespaces")
    ]
    return RamSettings(tuple(sorted(namespaces)), fields.flag("demotion"))
