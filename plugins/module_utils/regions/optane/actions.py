"""The steps of the regions stage that concern goals."""

from __future__ import annotations

from typing import NamedTuple

from ...model.node import Region
from ...model.paths import RECORD
from ...planner.effects import Effects, Loss, losses_on
from .model import GOAL_RECORD, Division, SocketGoal, WrittenGoal
from .sockets import describe_goal, describe_outcome


class WriteGoal(NamedTuple):
    goal: SocketGoal
    outcome: Division = Division()
    is_estimate: bool = False  # ipmctl could not be asked for the outcome
    regions: tuple[Region, ...] = ()  # the regions whose labels the goal erases

    def describe(self) -> str:
        outcome = f"{'about ' if self.is_estimate else ''}{describe_outcome(self.outcome)}"
        return (
            f"write a goal for socket {self.goal.socket}: {describe_goal(self.goal)}, which gives {outcome} (erases "
            "the socket's namespace labels; needs a reboot)"
        )

    def effects(self) -> Effects:
        # ipmctl erases the labels with a firmware command to the DIMMs, so it works on a read-only region too.
        losses = (Loss("destroy", socket=self.goal.socket), *losses_on(*self.regions))
        return Effects(files=(GOAL_RECORD, RECORD), destroys=losses)


class CancelGoal(NamedTuple):
    socket: int
    successor: SocketGoal | None = None  # the goal that is to take its place

    def describe(self) -> str:
        return f"cancel the pending goal of socket {self.socket}"

    def effects(self) -> Effects:
        # ipmctl previews no goal while one is pending, so this comes before anything is destroyed.
        return Effects(files=(GOAL_RECORD,), reveals=True)


class KeepGoal(NamedTuple):
    """Record a pending goal that daxready didn't write, so that the node is rebooted only once for it too."""

    written: WrittenGoal

    def describe(self) -> str:
        return f"keep the pending goal of socket {self.written.goal.socket} (needs a reboot)"

    def effects(self) -> Effects:
        return Effects(files=(GOAL_RECORD, RECORD))


class SettleGoal(NamedTuple):
    written: WrittenGoal

    def describe(self) -> str:
        return f"record that the BIOS applied the goal of socket {self.written.goal.socket}"

    def effects(self) -> Effects:
        return Effects(files=(GOAL_RECORD, RECORD))
