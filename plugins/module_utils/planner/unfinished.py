"""What a step would do to the work that other operations have left unfinished (safety rule 11)."""

from __future__ import annotations

from typing import Iterator, NamedTuple

from ..model.node import Namespace, Node
from ..model.refusal import Refusal
from ..model.unfinished import Operation, Touch, Unfinished
from .effects import Effects


class GiveUp(NamedTuple):
    """Drop another operation's notes on data that is about to go."""

    work: Unfinished

    def describe(self) -> str:
        return self.work.ending

    def effects(self) -> Effects:
        return Effects()


def after(node: Node, action: object) -> Node:
    """Without the work that a step has given up."""
    if not isinstance(action, GiveUp):
        return node
    return node._replace(unfinished=tuple(work for work in node.unfinished if work != action.work))


def obstacles(node: Node, operation: Operation, effects: Effects) -> list[Refusal]:
    """No consent overrides these."""
    touched = _touched_work(node, operation, effects)
    return list(dict.fromkeys(work.refusal for touch, work in touched if work.forbids & {touch, "start"}))


def endings(node: Node, operation: Operation, effects: Effects) -> list[GiveUp]:
    """Notes never outlive the data that they are about."""
    lost = [work for touch, work in _touched_work(node, operation, effects) if touch in ("destroy", "sanitize")]
    is_everything = any(loss.verb == "sanitize" for loss in effects.destroys)
    return [GiveUp(work) for work in dict.fromkeys(lost) if work.ending and (work.namespace or is_everything)]


def _touched_work(node: Node, operation: Operation, effects: Effects) -> Iterator[tuple[Touch, Unfinished]]:
    for work in node.unfinished:
        for touch, namespace in _touches(effects) if work.operation != operation else ():
            is_of_whole_node = touch in ("sanitize", "reboot") or not work.namespace
            if is_of_whole_node or (namespace and namespace.dev == work.namespace):
                yield touch, work


def _touches(effects: Effects) -> Iterator[tuple[Touch, Namespace | None]]:
    yield from ((loss.verb, loss.namespace) for loss in effects.destroys)
    yield from (("scratch", namespace) for namespace in effects.adds_files_to)
    if effects.mounts:
        yield "mount", effects.mounts[0]
    if effects.interrupts:
        yield "interrupt", effects.interrupts
    if effects.reboots:
        yield "reboot", None
