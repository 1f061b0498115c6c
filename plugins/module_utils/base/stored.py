"""The one way in which daxready keeps a file of its own on a node: versioned, typed and atomic."""

from __future__ import annotations

import json
from typing import Any, Callable, Generic, TypeVar

from .atomic import remove_file, replace_text
from .errors import NodeError
from .fields import Fields, plain
from .files import read_text
from .json_text import parse_json

T = TypeVar("T")


class StoredFile(Generic[T]):
    """There is no file while the value is `empty`. Whoever writes holds the node's lock."""

    def __init__(
        self,
        path: str,
        version: int,
        decode: Callable[[Fields], T],
        empty: T,
        remedy: str | None,
        encode: Callable[[T], dict[str, Any]] = plain,
        mode: int | None = None,
    ) -> None:
        """`remedy` says what to do about a file that can't be read. With None, such a file counts as empty."""
        self.path, self.version, self.empty = path, version, empty
        self._decode, self._encode, self._remedy, self._mode = decode, encode, remedy, mode
        self._is_lasting = not path.startswith("/run/")

    def read(self) -> T:
        text = read_text(self.path)
        try:
            return self.from_json(parse_json(text)) if text else self.empty
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            if self._remedy is None:
                return self.empty
            reason = error if isinstance(error, ValueError) else f"it is incomplete ({error!r})"
            raise NodeError(f"{self.path} can't be read: {reason}. {self._remedy}") from error

    def write(self, value: T) -> None:
        try:
            if value != self.empty:
                replace_text(self.path, json.dumps(self.to_json(value), indent=2) + "\n", self._mode, self._is_lasting)
            elif read_text(self.path):
                remove_file(self.path)
        except OSError as error:
            raise NodeError(f"{self.path} can't be written: {error.strerror}") from error

    def update(self, change: Callable[[T], T]) -> None:
        before = self.read()
        after = change(before)
        if after != before:
            self.write(after)

    def to_json(self, value: T) -> dict[str, Any]:
        return {"format": self.version, **self._encode(value)}

    def from_json(self, stored: Any) -> T:
        fields = Fields(stored, "the file")
        numbered = fields if self._is_lasting else fields.with_defaults(format=1)  # 1.1.0 left it out in /run
        version = numbered.number("format")
        if version != self.version:
            raise ValueError(f"it has format {version}, and this release reads format {self.version}")
        return self._decode(fields)
