"""Answers the questions of a plan for goals. It changes nothing on the modules."""

from __future__ import annotations

from typing import Hashable

from ...model.node import Node
from . import ipmctl, ipmctl_goals
from .model import BACKEND, PLATFORM_QUESTION, SocketGoal, optane_of


def with_answers(node: Node, questions: frozenset[Hashable]) -> Node:
    optane = optane_of(node)
    if optane is None:
        return node
    if PLATFORM_QUESTION in questions:
        optane = optane._replace(platform=ipmctl.read_platform())
    goals = sorted(question for question in questions if isinstance(question, SocketGoal))
    previews = {**optane.previews, **{goal: ipmctl_goals.preview(goal) for goal in goals}}
    return node._replace(backends={**node.backends, BACKEND: optane._replace(previews=previews)})
