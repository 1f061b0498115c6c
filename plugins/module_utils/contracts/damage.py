"""Damage as JSON: in a certificate, in the node's notes and in the controller's record."""

from __future__ import annotations

from typing import Any

from ..base.json_text import of_type
from ..model.damage import KINDS, Damage, Hit, Span

FORMAT = 1


def hit_to_json(hit: Hit) -> dict[str, Any]:
    optional = {"path": hit.path, "file_offset": hit.file_offset, "note": hit.note or None}
    known = {key: value for key, value in optional.items() if value is not None}
    return {"offset": hit.span.start, "length": hit.span.length, "kind": hit.kind, **known}


def to_json(damage: Damage) -> dict[str, Any]:
    hits = [hit_to_json(hit) for hit in damage.hits]
    return {"namespace": damage.name, "id": damage.identity, "device": damage.device, "hits": hits}


def from_json(stored: Any) -> Damage:
    """Raises ValueError."""
    try:
        hits = tuple(_hit(hit) for hit in stored["hits"])
        return Damage(of_type(str, stored["id"]), of_type(str, stored["namespace"]), stored["device"], hits)
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"it doesn't describe a namespace's damage ({error!r})") from None


def _hit(stored: Any) -> Hit:
    offset, length = of_type(int, stored["offset"]), of_type(int, stored["length"])
    if stored["kind"] not in KINDS or length <= 0:
        raise ValueError("a damaged range has an unknown kind, or no length")
    file_offset = of_type(int, stored["file_offset"]) if "file_offset" in stored else None
    path = of_type(str, stored["path"]) if "path" in stored else None
    return Hit(Span(offset, offset + length), stored["kind"], of_type(str, stored.get("note", "")), path, file_offset)
