"""The node's record, as it is stored.

`applied`, `created` and `reformatting` are optional keys of format 1, so that the validator of an earlier release,
which may still be installed on the node, can read the record.
"""

from __future__ import annotations

from typing import Any, Callable, Mapping, TypeVar

from ..model.record import Applied, KnownRegion, Record, Released

T = TypeVar("T")

FORMAT = 1
_LARGEST_NUMBER = 1 << 64


def to_json(record: Record) -> dict[str, Any]:
    return {
        "format": FORMAT,
        **record._asdict(),
        "regions": [region._asdict() for region in record.regions],
        "released": [extent._asdict() for extent in record.released],
        "applied": [applied._asdict() for applied in record.applied],
    }


def from_json(stored: Any) -> Record:
    """Raises ValueError for anything but a record in a known format."""
    fields = Fields(stored, "the record")
    if fields.number("format") != FORMAT:
        raise ValueError(f"it has format {stored['format']}, and this release reads format {FORMAT}")
    fields = Fields({"reformatting": {}, "created": [], "applied": [], **stored}, "the record")
    return Record(
        declared=fields.optional("declared", fields.mapping),
        regions=tuple(map(_known_region, fields.rows("regions"))),
        adopted=fields.texts_by_name("adopted"),
        released=tuple(map(_released, fields.rows("released"))),
        formatting=fields.texts("formatting"),
        removing=fields.texts_by_name("removing"),
        reformatting=fields.texts_by_name("reformatting"),
        created=fields.texts("created"),
        applied=tuple(map(_applied, fields.rows("applied"))),
    )


def _known_region(row: Fields) -> KnownRegion:
    return KnownRegion(row.text("key"), row.number("position"), row.optional("socket", row.number), row.texts("names"))


def _released(row: Fields) -> Released:
    return Released(row.text("region"), row.number("start"), row.number("end"), row.texts("erased_uuids"))


def _applied(row: Fields) -> Applied:
    return Applied(
        name=row.text("name"),
        namespace=row.text("namespace"),
        filesystem=row.text("filesystem"),
        filesystem_uuid=row.optional("filesystem_uuid", row.text),
        mount=row.optional("mount", row.path),
        dax=row.optional("dax", row.flag),
        mount_options=row.texts("mount_options"),
        adopted_options=row.texts("adopted_options"),
        uid=row.optional("uid", row.number),
        gid=row.optional("gid", row.number),
        permissions=row.optional("permissions", row.number),
        certify=bool(row.optional("certify", row.flag)),
        movable=row.optional("movable", row.flag),
    )


def _is_whole_number(value: Any) -> bool:
    return isinstance(value, int) and not isinstance(value, bool) and 0 <= value < _LARGEST_NUMBER


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and "\0" not in value


class Fields:
    """One JSON object, whose values are checked as they are taken."""

    def __init__(self, stored: Any, what: str) -> None:
        if not isinstance(stored, dict):
            raise ValueError(f"{what} is not a mapping")
        self._stored, self._what = stored, what

    def _take(self, key: str, kind: str, is_right: Callable[[Any], bool]) -> Any:
        if key not in self._stored:
            raise ValueError(f"{self._what} lacks `{key}`")
        if not is_right(self._stored[key]):
            raise ValueError(f"`{key}` in {self._what} is not {kind}")
        return self._stored[key]

    def optional(self, key: str, read: Callable[[str], T]) -> T | None:
        return None if self._stored.get(key) is None else read(key)

    def text(self, key: str) -> str:
        return str(self._take(key, "text", _is_text))

    def path(self, key: str) -> str:
        return str(self._take(key, "an absolute path", lambda value: _is_text(value) and value.startswith("/")))

    def flag(self, key: str) -> bool:
        return bool(self._take(key, "true or false", lambda value: isinstance(value, bool)))

    def number(self, key: str) -> int:
        return int(self._take(key, "a whole number", _is_whole_number))

    def mapping(self, key: str) -> dict[str, Any]:
        return dict(self._take(key, "a mapping", lambda value: isinstance(value, dict)))

    def texts(self, key: str) -> tuple[str, ...]:
        return tuple(self._take(key, "a list of texts", lambda v: isinstance(v, list) and all(map(_is_text, v))))

    def texts_by_name(self, key: str) -> Mapping[str, str]:
        texts = self.mapping(key)
        self._take(key, "a mapping of texts", lambda value: all(map(_is_text, value.values())))
        return texts

    def rows(self, key: str) -> list[Fields]:
        rows = self._take(key, "a list", lambda value: isinstance(value, list))
        return [Fields(row, f"an entry of `{key}`") for row in rows]
