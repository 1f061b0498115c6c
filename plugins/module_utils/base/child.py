"""Work in a forked process, for what may kill or hang the process that does it."""

from __future__ import annotations

import os
import pickle
import resource
import select
import signal
import threading
from typing import Callable, NoReturn, TypeVar

from .errors import NodeError

R = TypeVar("R")


class NoAnswer(NodeError):
    """The child was killed, or has run out of time."""

    def __init__(self, killed_by: int | None = None) -> None:
        super().__init__("a child process ended without an answer")
        self.killed_by = killed_by


def in_child(work: Callable[[], R], seconds: float, keeps_files: bool = True) -> R:
    """Returns what the work returns, and raises what it raises."""
    reading, writing = os.pipe()
    with open(reading, "rb") as pipe:
        try:
            child = os.fork()
            if not child:
                _serve(work, writing, keeps_files)
        except OSError as error:
            raise NodeError(f"a child process could not be started: {error.strerror}") from error
        finally:
            os.close(writing)
        waiting = select.poll()
        waiting.register(pipe, select.POLLIN)
        reply = pipe.read() if waiting.poll(seconds * 1000) else None
    if reply == b"":
        status = os.waitpid(child, 0)[1]
        raise NoAnswer(os.WTERMSIG(status) if os.WIFSIGNALED(status) else None)
    os.kill(child, signal.SIGKILL)
    threading.Thread(target=os.waitpid, args=(child, 0), daemon=True).start()  # a stuck one can't be waited for
    if reply is None:
        raise NoAnswer()
    result: R | Exception = pickle.loads(reply)
    if isinstance(result, Exception):
        raise result
    return result


def _serve(work: Callable[[], object], writing: int, keeps_files: bool) -> NoReturn:
    try:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if not keeps_files:
            for descriptor in set(map(int, os.listdir("/proc/self/fd"))) - {writing}:
                os.closerange(descriptor, descriptor + 1)
            os.chdir("/")
        try:
            result = work()
        except Exception as error:  # raised again in the parent
            result = error
        with open(writing, "wb") as pipe:
            pipe.write(pickle.dumps(result))
    finally:
        os._exit(0)
