"""Overlaps work that mostly waits, such as reading one device each."""

from __future__ import annotations

import threading
from typing import Callable, Sequence, TypeVar

T = TypeVar("T")
R = TypeVar("R")


def map_in_threads(work: Callable[[T], R], items: Sequence[T], most_threads: int = 8) -> list[R]:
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

    threads = [threading.Thread(target=serve, daemon=True) for _ in items[:most_threads]]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    if errors:
        raise errors[0]
    return [results[index] for index in range(len(items))]
