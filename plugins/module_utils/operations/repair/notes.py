"""What repair.yml keeps on a node: the damage that it last saw, the data that it gave up, and unfinished work."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

from ...base.atomic import replace_text
from ...base.errors import NodeError
from ...base.files import read_text
from ...base.json_text import of_type, parse_json
from ...contracts import damage
from ...model import paths
from ...model.damage import Damage, LostData

NOTES = f"{paths.STATE_DIRECTORY}/damage.json"


class TakenDown(NamedTuple):
    """A filesystem that was unmounted for the clearing."""

    start: int  # Volume.start
    path: str
    filesystem: str
    options: str
    needs_check: bool


class Unfinished(NamedTuple):
    """How a namespace was before its clearing began. A reboot puts it back as well."""

    boot_id: str
    dev: str
    label_uuid: str | None
    mode: str
    mounts: tuple[TakenDown, ...]


class Notes(NamedTuple):
    found: tuple[Damage, ...] = ()
    losses: tuple[LostData, ...] = ()
    unfinished: Unfinished | None = None


def read() -> Notes:
    text = read_text(NOTES)
    try:
        return _from_json(parse_json(text)) if text else Notes()
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise NodeError(
            f"{NOTES} can't be read ({error!r}). Check in HOST.damage.json on the controller whether files have lost "
            "data. Then remove the unreadable file."
        ) from error


def _from_json(stored: Any) -> Notes:
    if stored["format"] != damage.FORMAT:
        raise ValueError("it is in a later release's format")
    losses = [
        LostData(of_type(str, loss["id"]), of_type(str, loss["time"]), damage.from_json(loss["damage"]))
        for loss in stored["losses"]
    ]
    work = stored["unfinished"]
    unfinished = work and Unfinished(**{**work, "mounts": tuple(TakenDown(**mount) for mount in work["mounts"])})
    return Notes(tuple(map(damage.from_json, stored["found"])), tuple(losses), unfinished)


def update(**changes: Any) -> None:
    """Replaces those fields of the notes. The caller holds the node's lock."""
    before = read()
    notes = before._replace(**changes)
    if notes == before:
        return
    work = notes.unfinished
    stored = {
        "format": damage.FORMAT,
        "found": [damage.to_json(found) for found in notes.found],
        "losses": [{**loss._asdict(), "damage": damage.to_json(loss.damage)} for loss in notes.losses],
        "unfinished": work and {**work._asdict(), "mounts": [mount._asdict() for mount in work.mounts]},
    }
    replace_text(NOTES, json.dumps(stored, indent=2) + "\n")
