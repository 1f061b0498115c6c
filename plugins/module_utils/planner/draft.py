"""A plan being written."""

from __future__ import annotations

from ..layout.declared import Layout
from ..model.node import Node
from ..model.record import Applied
from ..model.refusal import Refusal, RefusalCode
from ..model.unfinished import Operation
from . import unfinished
from .permits.consent import Permits
from .plan import Action, Stage, Step
from .questions import Asker


class Draft:
    def __init__(self, node: Node, layout: Layout, operation: Operation = "provision") -> None:
        self.operation = operation
        self.node = node
        self.layout = layout
        self.asker = Asker(node.findings)
        self.permits = Permits(node, layout, self.asker)
        self.steps: list[Step] = []
        self.refusals: list[Refusal] = []
        self.warnings: list[str] = []
        self.removed: set[str] = set()  # namespaces, by dev
        self.applied: list[Applied] = []
        self.estimated = False

    def add(self, stage: Stage, *actions: Action) -> None:
        for action in actions:
            effects = action.effects()
            self.refusals.extend(unfinished.obstacles(self.node, self.operation, effects))
            for ending in unfinished.endings(self.node, self.operation, effects):
                if all(step.action != ending for step in self.steps):
                    self.steps.append(Step(stage, ending, self.estimated))
            permits = self.permits.covering(effects.destroys)
            self.steps.append(Step(stage, action, self.estimated, permits))

    def refuse(self, code: RefusalCode, found: str, remedy: str) -> None:
        self.refusals.append(Refusal(code, found, remedy))
