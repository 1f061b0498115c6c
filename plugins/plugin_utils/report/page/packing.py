"""How the page carries its nodes' details: in compressed blocks, which its script unpacks one at a time."""

from __future__ import annotations

import base64
import json
import zlib
from typing import Any, Iterable

BLOCK_NODES = 100


def pack(nodes: Iterable[str]) -> str:
    """Each node's HTML becomes a list of its lines. A line that came before is given by its number."""
    numbers: dict[str, int] = {}
    block = []
    for html in nodes:
        node: list[str | int] = []
        for line in html.splitlines(keepends=True):
            if line in numbers:
                node.append(numbers[line])
            else:
                numbers[line] = len(numbers)
                node.append(line)
        block.append(node)
    return base64.b64encode(zlib.compress(json.dumps(block, separators=(",", ":")).encode())).decode()


def script_data(value: Any) -> str:
    """JSON in which no text can end the script element that holds it."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


class Table:
    """Texts that many nodes share, each given a number."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def number(self, text: str) -> int:
        return self._numbers.setdefault(text, len(self._numbers))

    @property
    def texts(self) -> list[str]:
        return list(self._numbers)
