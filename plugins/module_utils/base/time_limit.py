"""Asks questions that may never be answered, such as those put to a dead network mount.

A thread that waits for such a mount can't always be killed, and keeps its process alive with every file that it has
open: the node's lock, and the output that Ansible waits for. So the asking is done in a child that holds neither.
"""

from __future__ import annotations

import threading
import time
from collections import deque
from typing import Callable, Hashable, Sequence, TypeVar

from .child import in_child

Q = TypeVar("Q", bound=Hashable)
A = TypeVar("A")

_STALL_SECONDS = 0.2
_MOST_THREADS = 512
_CHILD_SECONDS = 600  # the child keeps time itself; this is for one that can't


def answers_in_time(ask: Callable[[Q], A], questions: Sequence[Q], seconds: float) -> dict[Q, A]:
    """The answer to each question, without those still open after `seconds` in which none was answered."""
    if not questions:
        return {}
    return in_child(lambda: _ask_all(ask, questions, seconds), seconds + _CHILD_SECONDS, keeps_files=False)


def _ask_all(ask: Callable[[Q], A], questions: Sequence[Q], seconds: float) -> dict[Q, A]:
    waiting = deque(set(questions))
    total = len(waiting)
    answers: dict[Q, A] = {}
    errors: list[Exception] = []
    finished = threading.Event()

    def ask_in_turn() -> None:
        while True:
            try:
                question = waiting.popleft()
            except IndexError:
                return
            try:
                answers[question] = ask(question)
            except Exception as error:  # raised again in the parent
                errors.append(error)
            if errors or len(answers) == total:
                finished.set()

    threading.Thread(target=ask_in_turn, daemon=True).start()
    threads, answered, last_progress = 1, 0, time.monotonic()
    while not finished.wait(_STALL_SECONDS) and time.monotonic() - last_progress < seconds:
        if len(answers) > answered:
            answered, last_progress = len(answers), time.monotonic()
            continue
        # Every thread is stuck. Doubling them lets many stuck questions share one wait.
        for _thread in range(min(threads, len(waiting), _MOST_THREADS - threads)):
            threading.Thread(target=ask_in_turn, daemon=True).start()
            threads += 1
    if errors:
        raise errors[0]
    return dict(answers)
