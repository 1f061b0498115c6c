"""What planning gives: steps, or the reasons why there may be none."""

from __future__ import annotations

from typing import Callable, Hashable, Literal, NamedTuple, Protocol

from ..layout.declared import Layout
from ..model.node import Node, Region
from ..model.questions import Questions
from ..model.refusal import Refusal
from .consent import Permit, Permits
from .effects import Effects

Stage = Literal["regions", "namespaces", "filesystems"]
STAGES: tuple[Stage, ...] = ("regions", "namespaces", "filesystems")


class Action(Protocol):
    """One thing to do, as immutable data. Carrying it out is the business of apply/."""

    def describe(self) -> str: ...

    def effects(self) -> Effects: ...


class Step(NamedTuple):
    stage: Stage
    action: Action
    estimated: bool = False  # it lies past new regions or a missing tool
    permits: tuple[Permit, ...] = ()


class RegionPlan(NamedTuple):
    """A region back end's part of a plan."""

    actions: tuple[Action, ...] = ()
    refusals: tuple[Refusal, ...] = ()
    warnings: tuple[str, ...] = ()
    # Regions (by dev) whose labels the goal wipes. Their namespaces are removed first, under safety rule 1.
    replaced: frozenset[str] = frozenset()
    # The empty regions that are expected in their place.
    expected: tuple[Region, ...] = ()
    # Missing regions (by key) that the operator's consent gives up along with the rest of their socket.
    given_up: frozenset[str] = frozenset()
    needs_reboot: bool = False
    questions: frozenset[Hashable] = frozenset()  # for RegionPlanner.answer; while any is open, the rest is a guess

    @property
    def changes_regions(self) -> bool:
        """Not every back end needs a reboot for that."""
        return bool(self.replaced or self.expected)


class RegionPlanner(NamedTuple):
    """What the planner asks of a region back end. `plan` and `tools` neither read nor change the node."""

    plan: Callable[[Node, Layout, Permits], RegionPlan]
    tools: Callable[[Node], frozenset[str]]
    # For apply/inquiry.py: puts the answers to the back end's own questions into the picture. It changes nothing.
    answer: Callable[[Node, frozenset[Hashable]], Node] = lambda node, _questions: node


class Plan(NamedTuple):
    steps: tuple[Step, ...] = ()
    refusals: tuple[Refusal, ...] = ()
    warnings: tuple[str, ...] = ()
    missing_tools: tuple[str, ...] = ()
    needs_reboot: bool = False
    unused_consent: tuple[str, ...] = ()
    questions: Questions = Questions()  # while any is open, the steps rest on hope

    def of_stage(self, stage: Stage) -> tuple[Step, ...]:
        return tuple(step for step in self.steps if step.stage == stage)
