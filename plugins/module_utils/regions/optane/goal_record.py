"""The file in which daxready remembers the goals it wrote, so that it can judge the BIOS's answer."""

from __future__ import annotations

import json
from typing import Any

from ...base.atomic import replace_text
from ...base.errors import NodeError
from ...base.files import read_text
from .model import GOAL_RECORD, Division, SocketGoal, WrittenGoal

FORMAT = 1


def read() -> tuple[WrittenGoal, ...]:
    text = read_text(GOAL_RECORD)
    if not text:
        return ()
    try:
        stored = json.loads(text)
        if stored["format"] != FORMAT:
            raise ValueError(f"it has format {stored['format']}, and this release reads format {FORMAT}")
        return tuple(map(_from_json, stored["sockets"]))
    except (ValueError, KeyError, TypeError) as error:
        raise NodeError(f"{GOAL_RECORD} can't be read ({error}). Removing it loses no data.") from error


def remember(written: WrittenGoal) -> None:
    """Replace the entry of one socket."""
    entries = sorted([written, *(other for other in read() if other.goal.socket != written.goal.socket)])
    sockets = [{**e._asdict(), "goal": e.goal._asdict(), "promised": e.promised._asdict()} for e in entries]
    replace_text(GOAL_RECORD, json.dumps({"format": FORMAT, "sockets": sockets}, indent=2) + "\n")


def _from_json(entry: dict[str, Any]) -> WrittenGoal:
    goal, promised = entry["goal"], entry["promised"]
    return WrittenGoal(
        SocketGoal(int(goal["socket"]), goal["mode"], int(goal["memory_percent"]), int(goal["reserved_percent"])),
        entry["boot_id"],
        Division(int(promised["memory"]), int(promised["appdirect"]), tuple(map(tuple, promised["interleave_sets"]))),
        entry["settled"],
    )
