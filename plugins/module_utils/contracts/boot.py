"""The file that tells the boot program what to set up: a format number, and one key for each job."""

from __future__ import annotations

from typing import Any, Mapping

from ..base.fields import Fields
from ..model.boot import RamWish, RamWishes

FORMAT = 1


def to_json(wishes: Mapping[str, Any]) -> dict[str, Any]:
    return {"format": FORMAT, **wishes}


def from_json(stored: Any) -> dict[str, Any]:
    """Each job's wishes. Raises ValueError for anything but a known format."""
    if Fields(stored, "the file").number("format") != FORMAT:
        raise ValueError(f"it has format {stored['format']}, and this release reads format {FORMAT}")
    ram_from_json(stored.get("ram"))
    return {job: wishes for job, wishes in stored.items() if job != "format"}


def ram_to_json(wishes: RamWishes) -> dict[str, Any] | None:
    if wishes == RamWishes():
        return None
    return {"namespaces": [wish._asdict() for wish in wishes.namespaces], "demotion": wishes.demotion}


def ram_from_json(stored: Any) -> RamWishes:
    if stored is None:
        return RamWishes()
    fields = Fields(stored, "`ram`")
    namespaces = [
        RamWish(row.text("name"), row.text("namespace"), row.text("uuid"), row.flag("movable"), row.flag("at_boot"))
        for row in fields.rows("namespaces")
    ]
    return RamWishes(tuple(sorted(namespaces)), fields.flag("demotion"))
