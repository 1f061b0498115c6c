"""The node's record, as it is stored."""

from __future__ import annotations

from typing import Any

from ..model.record import KnownRegion, Record, Released

FORMAT = 1


def to_json(record: Record) -> dict[str, Any]:
    return {
        "format": FORMAT,
        **record._asdict(),
        "regions": [region._asdict() for region in record.regions],
        "released": [extent._asdict() for extent in record.released],
    }


def from_json(stored: Any) -> Record:
    """Raises ValueError for anything but a record in a known format."""
    try:
        if stored["format"] != FORMAT:
            raise ValueError(f"it has format {stored['format']}, and this release reads format {FORMAT}")
        return Record(
            declared=None if stored["declared"] is None else dict(stored["declared"]),
            regions=tuple(KnownRegion(**{**item, "names": tuple(item["names"])}) for item in stored["regions"]),
            adopted=dict(stored["adopted"]),
            released=tuple(
                Released(**{**item, "erased_uuids": tuple(item["erased_uuids"])}) for item in stored["released"]
            ),
            formatting=tuple(stored["formatting"]),
            removing=dict(stored["removing"]),
        )
    except (KeyError, TypeError) as error:
        raise ValueError(f"it lacks or misstates {error}") from error
