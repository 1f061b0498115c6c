"""The one loop in which the controller follows long work on a node."""

from __future__ import annotations

import time
from typing import Any, Callable, Mapping

from ansible.errors import AnsibleConnectionFailure
from ansible.utils.display import Display

from ..module_utils.base.units import describe_progress, format_size

_RETRY_SECONDS = 10
_SESSION_WAS_CUT = (-1, -9, -15, 129, 137, 143, 255)  # such a module looks like one that said nothing


def follow(host: str, ask: Callable[[], dict[str, Any]], patience: float = 0, advice: str = "") -> dict[str, Any]:
    """Asks again for as long as the answer has `progress`, which it shows. Each call waits a while on the node.

    `progress` has `activity`, and `done` and `total` in bytes. Work that counts something else adds `seconds_left`.
    Work that goes on without the connection has `patience`: the seconds for which a lost one is tried again.
    """
    clock = _Clock()
    while True:
        answer = _ask_patiently(host, ask, patience, advice)
        if answer.get("failed") or not answer.get("progress"):
            return answer
        Display().display(f"{host}: {clock.describe(answer['progress'])}")


def _ask_patiently(host: str, ask: Callable[[], dict[str, Any]], patience: float, advice: str) -> dict[str, Any]:
    if not patience:
        return ask()
    give_up_at = None
    while True:
        try:
            answer = ask()
            if "module_stdout" not in answer or answer.get("rc") not in _SESSION_WAS_CUT:
                return answer
            cause = "The connection was closed."
        except AnsibleConnectionFailure as error:
            cause = str(error).strip()
        if give_up_at is None:
            give_up_at = time.monotonic() + patience
            Display().display(f"{host}: lost the connection; trying again for {patience:g} s")
        if time.monotonic() >= give_up_at:
            return {"failed": True, "outcome": "unreachable", "msg": f"{cause}\n{advice}"}
        time.sleep(_RETRY_SECONDS)


class _Clock:
    """Estimates from what it has seen of each activity, since an earlier run may have done a part."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._first_seen: dict[str, tuple[float, int]] = {}

    def describe(self, progress: Mapping[str, Any]) -> str:
        activity, done, total, now = progress["activity"], progress["done"], progress["total"], time.monotonic()
        if "seconds_left" in progress:
            return f"{activity}: {describe_progress(done, total, progress['seconds_left'])}"
        if not total:
            return f"{activity}: {(now - self._started) / 60:.0f} min so far"
        then, done_then = self._first_seen.setdefault(activity, (now, done))
        if done <= done_then:
            return f"{activity}: {format_size(done)} of {format_size(total)} done"
        left = (now - then) * (total - done) / (done - done_then)
        return f"{activity}: {describe_progress(format_size(done), format_size(total), left)}"
