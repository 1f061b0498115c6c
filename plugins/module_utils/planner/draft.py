"""A plan being written."""

from __future__ import annotations

from ..layout.declared import Layout
from ..model.codes import RefusalCode
from ..model.node import Node
from ..model.record import Applied
from ..model.refusal import Refusal
from ..model.unfinished import Operation
from . import unfinished
from .permits.consent import Permits
from .plan import Action, Plan, Stage, Step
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
            endings = unfinished.endings(self.node, self.operation, effects)
            self.add(stage, *(ending for ending in endings if not ending.work.outlasts_loss))
            self.steps.append(Step(stage, action, self.estimated, self.permits.covering(effects.destroys)))
            self.add(stage, *(ending for ending in endings if ending.work.outlasts_loss))
            self.node = unfinished.after(self.node, action)

    def plan(self, missing_tools: tuple[str, ...] = ()) -> Plan:
        return Plan(
            steps=() if self.refusals else tuple(self.steps),
            refusals=tuple(dict.fromkeys(self.refusals)),
            warnings=tuple(dict.fromkeys(self.warnings)),
            missing_tools=missing_tools,
            questions=self.asker.open,
        )

    def refuse(self, code: RefusalCode, found: str, remedy: str) -> None:
        self.refusals.append(Refusal(code, found, remedy))
