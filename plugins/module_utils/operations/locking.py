"""How every operation and program takes the node's lock."""

from __future__ import annotations

from contextlib import ExitStack, contextmanager
from typing import Iterator

from ..base import lock
from ..model.node import Node
from ..model.refusal import Refused
from ..model.unfinished import Operation, Unfinished
from . import unfinished


@contextmanager
def locked(operation: Operation, seconds: float) -> Iterator[None]:
    """Raises Refused if another operation has left the node in a state in which no other may run."""
    _refuse([work for work in _in_the_way(operation) if work.is_running])  # waiting for it could take hours
    with ExitStack() as held:
        try:
            held.enter_context(lock.node_lock(seconds))
        finally:  # also after a wait in vain, to name the holder
            _refuse(_in_the_way(operation))
        yield


def _in_the_way(operation: Operation) -> list[Unfinished]:
    return [work for work in unfinished.read(Node()) if work.operation != operation and "start" in work.forbids]


def _refuse(works: list[Unfinished]) -> None:
    if works:
        raise Refused(*(work.refusal for work in works))
