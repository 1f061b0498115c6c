"""The steps of the regions stage that concern goals."""

from __future__ import annotations

from typing import NamedTuple

from ...model.node import Region
from ...model.paths import RECORD
from ...planner.effects import Effects, Loss, losses_on
from .model import GOAL_RECORD, SocketGoal, WrittenGoal
from .sockets import describe_goal


class WriteGoal(NamedTuple):
    goal: SocketGoal
    replaces_pending: bool = False
    regions: tuple[Region, ...] = ()  # whose labels it wipes

    def describe(self) -> str:
        verb = "replace the pending goal of" if self.replaces_pending else "write a goal for"
        return f"{verb} socket {self.goal.socket}: {describe_goal(self.goal)} (wipes its labels; needs a reboot)"

    def effects(self) -> Effects:
        # The labels go through the modules' mailbox, so a read-only region is no obstacle.
        losses = (Loss("destroy", socket=self.goal.socket), *losses_on(*self.regions))
        return Effects(files=(GOAL_RECORD, RECORD), destroys=losses)


class KeepGoal(NamedTuple):
    """Remember a pending goal from elsewhere, so that it too gets one reboot and no more."""

    written: WrittenGoal

    def describe(self) -> str:
        return f"keep the pending goal of socket {self.written.goal.socket} (needs a reboot)"

    def effects(self) -> Effects:
        return Effects(files=(GOAL_RECORD, RECORD))


class SettleGoal(NamedTuple):
    written: WrittenGoal

    def describe(self) -> str:
        return f"note that the BIOS applied the goal of socket {self.written.goal.socket}"

    def effects(self) -> Effects:
        return Effects(files=(GOAL_RECORD, RECORD))
