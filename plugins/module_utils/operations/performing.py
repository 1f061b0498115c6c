"""How every operation carries out its steps: through the gate, and with a list of what was done."""

from __future__ import annotations

from typing import Any, Sequence

from ..apply.performer import Handlers, Performer
from ..contracts.changes import as_change
from ..model.node import Node
from ..model.unfinished import Operation
from ..planner.plan import Action, Step
from ..planner.unfinished import GiveUp
from . import unfinished

HANDLERS: Handlers = {GiveUp: unfinished.give_up}


class Work:
    """The steps of one module call. They are in its result even if a later one fails."""

    def __init__(self, operation: Operation, handlers: Handlers) -> None:
        self.done: list[str] = []
        self.warnings: list[str] = []
        self._operation, self._handlers = operation, {**HANDLERS, **handlers}

    def perform(self, node: Node, steps: Sequence[Step]) -> None:
        Performer(node, self.note_done, self.warnings.append, self._handlers, self._operation).perform_all(steps)

    def note_done(self, action: Action) -> None:
        self.done.append(action.describe())

    def added_to(self, result: dict[str, Any]) -> dict[str, Any]:
        return {**result, "done": self.done, **as_change(self.done)}
