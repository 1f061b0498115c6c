"""What the acceptance test needs from the validator: the places to test, and a way to their media."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Callable, Mapping, NamedTuple, Protocol, Sequence, TypeVar

from ...contracts.checks import Result
from ...model.node import Mount, Namespace, Node
from .notes import SetUp

T = TypeVar("T")


class Place(NamedTuple):
    """A mounted filesystem, or else a whole namespace."""

    namespaces: tuple[Namespace, ...]  # several under a stacked filesystem
    mount: Mount | None
    gets_pattern: bool
    why_not: Result | None = None  # what the certificate says if it gets none

    @property
    def title(self) -> str:
        return self.mount.path if self.mount else self.namespaces[0].title


class Survey(NamedTuple):
    node: Node
    places: Sequence[Place]
    scratch_words: Sequence[str]
    dirty_shutdowns: Mapping[str, int | None]
    set_ups: Sequence[SetUp]
    has_something_to_test: bool
    is_booting: bool


class NewFile(Protocol):
    """It has no name yet, so it vanishes however this process ends."""

    @property
    def id(self) -> str: ...

    def store(self, name: str, content: bytes) -> None: ...


class Media(Protocol):
    """Nothing is synced after a write. A file is only read or removed if it is the very one with that ID."""

    def attempt(self, work: Callable[[], T], title: str) -> T | Result:
        """The other methods are called only in `work`. If that fails or hangs, the result says why."""

    def read_device(self, namespace: Namespace, length: int) -> bytes: ...

    def write_device(self, namespace: Namespace, content: bytes) -> None: ...

    def new_file(self, mount: Mount, length: int, cleanup: ExitStack) -> NewFile: ...

    def read_file(self, mount: Mount, name: str, file_id: str, length: int) -> bytes | None: ...

    def remove_file(self, mount: Mount, name: str, file_id: str) -> bool: ...
