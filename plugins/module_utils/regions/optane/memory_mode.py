"""Keeps a run from ending with Memory Mode pending on some sockets only, which has stopped a server from booting.

Goals are written one socket at a time. While they are uneven, a watcher waits for the node's lock. It gets the lock
when the run has ended or was killed, and then cancels every goal, so that a reboot by anybody changes nothing.
"""

from __future__ import annotations

import json
import os
import subprocess
from contextlib import contextmanager, suppress
from typing import Iterator

from ...base import lock
from ...base.atomic import replace_text
from ...base.commands import search_path
from ...base.errors import NodeError
from . import goal_record, ipmctl
from .model import Optane, WrittenGoal, is_uneven

# $1 is the goal record as it must be afterwards. It is there only while the goals are uneven.
# The watcher outlives the signal that ends a run at shutdown. ipmctl obeys the file ipmctl.conf in its directory.
_WATCHER = """trap '' HUP INT TERM; exec 9<"$3"; flock 9 && mv "$1" "$2" && cd "${2%/*}" && ipmctl delete -goal"""


@contextmanager
def kept_even(optane: Optane, socket: int, memory: int, written: WrittenGoal | None) -> Iterator[None]:
    """Around a step after which the next boot gives the socket this much Memory Mode. `written` is its new entry."""
    if is_uneven(optane.memory_after(())):  # a node that runs like this has shown that it can
        yield
        return
    if_cancelled = goal_record.stored_at(f"{goal_record.GOALS.path}.cancelled")
    before = optane.memory_after(ipmctl.read_pending())
    if is_uneven(before) or is_uneven({**before, socket: memory}):
        entries = (*goal_record.apart_from(socket), *([written] if written else []))
        unfinished = tuple(entry._replace(unfinished=not entry.settled) for entry in entries)
        replace_text(if_cancelled.path, json.dumps(if_cancelled.to_json(unfinished)))  # also if it is empty
        _start_watcher(if_cancelled.path)
    try:
        yield
    finally:
        with suppress(NodeError):  # then the watcher cancels them
            if not is_uneven(optane.memory_after(ipmctl.read_pending())):
                if_cancelled.write(())


def _start_watcher(if_cancelled: str) -> None:
    """Not through base/commands.py, whose commands inherit the lock."""
    command = ["setsid", "--fork", "sh", "-c", _WATCHER, "sh", if_cancelled, goal_record.GOALS.path, lock.LOCK]
    nothing, environment = subprocess.DEVNULL, {**os.environ, "PATH": search_path()}
    if subprocess.call(command, stdin=nothing, stdout=nothing, stderr=nothing, env=environment):
        raise NodeError("setsid could not start the process that cancels the goals if this run is killed.")
