"""Stored JSON as typed values, and back."""

from __future__ import annotations

from typing import Any, Callable, Mapping, TypeVar

T = TypeVar("T")

_LARGEST_NUMBER = 1 << 64


def plain(value: Any) -> Any:
    """As JSON takes it, with every NamedTuple as an object."""
    if hasattr(value, "_asdict"):
        return plain(value._asdict())
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, (list, tuple)) else value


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

    def with_defaults(self, **defaults: Any) -> Fields:
        """For keys that an earlier release did not write."""
        return Fields({**defaults, **self._stored}, self._what)

    def as_stored(self) -> dict[str, Any]:
        return dict(self._stored)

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

    def inner(self, key: str) -> Fields:
        return Fields(self.mapping(key), f"`{key}`")

    def rows(self, key: str) -> list[Fields]:
        rows = self._take(key, "a list", lambda value: isinstance(value, list))
        return [Fields(row, f"an entry of `{key}`") for row in rows]
