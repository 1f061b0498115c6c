"""Overlaps work that mostly waits, such as reading one device each."""

from __future__ import annotations

import threading
from typing import Callable, Sequence, TypeVar

T = TypeVar("T")
R = TypeVar("R")
_MOST_THREADS = 8


def map_side_by_side(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Like map. Daemon threads, unlike an executor's, don't keep the process alive when one is stuck on bad media."""
    results: dict[int, R] = {}
    errors: list[BaseException] = []

    def work_through(first: int) -> None:
        try:
            for index in range(first, len(items), _MOST_THREADS):
                results[index] = work(items[index])
        except BaseException as error:  # raised again in the caller's thread
            errors.append(error)

    firsts = range(min(len(items), _MOST_THREADS))
    threads = [threading.Thread(target=work_through, args=(first,), daemon=True) for first in firsts]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    if errors:
        raise errors[0]
    return [results[index] for index in range(len(items))]
