"""What other operations see of an unfinished acceptance."""

from __future__ import annotations

from typing import Iterator

from ...model.node import Node
from ...model.unfinished import Unfinished


def read(node: Node) -> Iterator[Unfinished]:
    yield from ()


def give_up(work: Unfinished, node: Node) -> None:
    raise NotImplementedError
