"""Overlaps work that mostly waits, such as reading one device each."""

from __future__ import annotations

import threading
import time
from typing import Callable, Sequence, TypeVar

from .errors import TimedOut

T = TypeVar("T")
R = TypeVar("R")


def map_in_threads(
    work: Callable[[T], R], items: Sequence[T], most_threads: int = 8, seconds: float | None = None
) -> list[R]:
    """Like map. Daemon threads, unlike an executor's, don't keep the process alive when one is stuck on bad media."""
    results: dict[int, R] = {}
    errors: list[BaseException] = []
    waiting, lock = iter(range(len(items))), threading.Lock()

    def take() -> int | None:
        with lock:
            return next(waiting, None)

    def serve() -> None:
        try:
            while (index := take()) is not None:
                results[index] = work(items[index])
        except BaseException as error:  # raised again in the caller's thread
            errors.append(error)

    threads = [threading.Thread(target=serve, daemon=True) for _item in items[:most_threads]]
    for thread in threads:
        thread.start()
    deadline = None if seconds is None else time.monotonic() + seconds
    for thread in threads:
        thread.join(None if deadline is None else max(0.0, deadline - time.monotonic()))
        if thread.is_alive():
            raise TimedOut(f"a device did not answer within {seconds:g} s")
    if errors:
        raise errors[0]
    return [results[index] for index in range(len(items))]
