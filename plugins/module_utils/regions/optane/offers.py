"""What ipmctl offers for a goal, from the answers that the picture holds. Notes the questions that are still open."""

from __future__ import annotations

from typing import Hashable, NamedTuple

from .interleaving import division_of
from .model import PLATFORM_QUESTION, Division, Optane, Preview, SocketGoal
from .sockets import Socket


class Offer(NamedTuple):
    division: Division
    preview: Preview = Preview()

    @property
    def is_estimate(self) -> bool:
        return not self.preview.modules


class Offers:
    def __init__(self, optane: Optane) -> None:
        self._optane = optane
        self.questions: set[Hashable] = set()

    def need_platform(self) -> None:
        if self._optane.platform is None:
            self.questions.add(PLATFORM_QUESTION)

    def for_goal(self, socket: Socket, goal: SocketGoal) -> Offer:
        """An estimate until ipmctl has answered, and where it can't: that lets the rest of the node be judged."""
        preview = self._optane.previews.get(goal)
        if self._optane.release[:1] in ((2,), (3,)):
            self.need_platform()  # first, because the shares that a goal carries over depend on it
            if self._optane.platform and preview is None and not socket.pending:
                self.questions.add(goal)
        sizes = preview.modules if preview and preview.modules else socket.estimate(goal)
        return Offer(division_of(sizes, goal.mode, socket.modules, socket.platform), preview or Preview())
