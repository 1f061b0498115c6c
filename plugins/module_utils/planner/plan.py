"""What planning gives: steps, or the reasons why there may be none."""

from __future__ import annotations

from typing import Callable, NamedTuple, Protocol

from ..layout.declared import Layout
from ..model.node import Node, Region
from ..model.refusal import Refusal

STAGES = ("regions", "namespaces", "filesystems")


class Action(Protocol):
    """One thing to do, as immutable data. Carrying it out is the business of apply/."""

    def describe(self) -> str: ...


class Step(NamedTuple):
    stage: str
    action: Action
    estimated: bool = False  # it lies past a reboot, a missing tool or a disabled device


class RegionPlan(NamedTuple):
    """A region back end's part of a plan."""

    actions: tuple[Action, ...] = ()
    refusals: tuple[Refusal, ...] = ()
    warnings: tuple[str, ...] = ()
    used_consent: frozenset[str] = frozenset()  # items of pmem_allow_destroy
    # Regions (by dev) whose labels the goal wipes. Their namespaces are removed first, under safety rule 1.
    replaced: frozenset[str] = frozenset()
    # The empty regions that are expected in their place after the reboot.
    expected: tuple[Region, ...] = ()
    needs_reboot: bool = False


class RegionPlanner(NamedTuple):
    """What the planner asks of a region back end. Neither function reads or changes the node."""

    plan: Callable[[Node, Layout], RegionPlan]
    tools: Callable[[Node], frozenset[str]]


class Plan(NamedTuple):
    steps: tuple[Step, ...] = ()
    refusals: tuple[Refusal, ...] = ()
    warnings: tuple[str, ...] = ()
    missing_tools: tuple[str, ...] = ()
    needs_reboot: bool = False

    def of_stage(self, stage: str) -> tuple[Step, ...]:
        return tuple(step for step in self.steps if step.stage == stage)
