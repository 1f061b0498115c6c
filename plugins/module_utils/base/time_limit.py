"""Asks questions that may never be answered, such as those put to a dead network mount.

A thread that waits for such a mount can't always be killed, and keeps its process alive with every file that it has
open: the node's lock, and the output that Ansible waits for. So the asking is done in a child that holds neither.
"""

from __future__ import annotations

import os
import select
import signal
import threading
import time
from collections import deque
from typing import Callable, Hashable, NoReturn, Sequence, TypeVar

from .errors import NodeError

Q = TypeVar("Q", bound=Hashable)
A = TypeVar("A")

_STALL_SECONDS = 0.2
_MOST_THREADS = 512
_CHILD_SECONDS = 600  # the child keeps time itself; this is for one that can't


def answers_in_time(ask: Callable[[Q], A], questions: Sequence[Q], seconds: float) -> dict[Q, A]:
    """The answer to each question, without those still open after `seconds` in which none was answered."""
    if not questions:
        return {}
    import pickle  # slow to import, and most validator runs have no question

    reading, writing = os.pipe()
    with open(reading, "rb") as pipe:
        try:
            child = os.fork()
            if not child:
                _serve(writing, lambda: pickle.dumps(_ask_all(ask, questions, seconds)))
        except OSError as error:
            raise NodeError(f"a child process could not be started: {error.strerror}") from error
        finally:
            os.close(writing)
        waiting = select.poll()
        waiting.register(pipe, select.POLLIN)
        reply = pipe.read() if waiting.poll((seconds + _CHILD_SECONDS) * 1000) else b""
    os.kill(child, signal.SIGKILL)
    threading.Thread(target=os.waitpid, args=(child, 0), daemon=True).start()
    if not reply:
        raise NodeError("a child process ended without an answer")
    answers: dict[Q, A] | Exception = pickle.loads(reply)
    if isinstance(answers, Exception):
        raise answers
    return answers


def _serve(writing: int, work: Callable[[], bytes]) -> NoReturn:
    try:
        os.closerange(0, writing)
        for descriptor in map(int, os.listdir("/proc/self/fd")):
            if descriptor > writing:
                os.closerange(descriptor, descriptor + 1)
        os.chdir("/")
        with open(writing, "wb") as pipe:
            pipe.write(work())
    finally:
        os._exit(0)


def _ask_all(ask: Callable[[Q], A], questions: Sequence[Q], seconds: float) -> dict[Q, A] | Exception:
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
    return errors[0] if errors else dict(answers)
