"""The steps of the regions stage that concern goals."""

from __future__ import annotations

from typing import NamedTuple

from .model import SocketGoal, WrittenGoal
from .sockets import describe_goal


class WriteGoal(NamedTuple):
    goal: SocketGoal
    replaces_pending: bool = False

    def describe(self) -> str:
        verb = "replace the pending goal of" if self.replaces_pending else "write a goal for"
        return f"{verb} socket {self.goal.socket}: {describe_goal(self.goal)} (wipes its labels; needs a reboot)"


class KeepGoal(NamedTuple):
    """Remember a pending goal from elsewhere, so that it too gets one reboot and no more."""

    written: WrittenGoal

    def describe(self) -> str:
        return f"keep the pending goal of socket {self.written.goal.socket} (needs a reboot)"


class SettleGoal(NamedTuple):
    written: WrittenGoal

    def describe(self) -> str:
        return f"note that the BIOS applied the goal of socket {self.written.goal.socket}"
