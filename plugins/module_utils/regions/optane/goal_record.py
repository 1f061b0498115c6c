"""The file in which daxready remembers the goals it wrote, so that it can judge the BIOS's answer."""

from __future__ import annotations

import json
from typing import Any

from ...base.atomic import replace_text
from ...base.errors import NodeError
from ...base.files import read_text
from ...base.json_text import of_type, parse_json
from ...base.quoting import quoted, shortened
from .model import APPDIRECT, GOAL_RECORD, NOT_INTERLEAVED, Division, SocketGoal, WrittenGoal

FORMAT = 1


def read() -> tuple[WrittenGoal, ...]:
    text = read_text(GOAL_RECORD)
    if not text:
        return ()
    try:
        stored = parse_json(text)
        if stored["format"] != FORMAT:
            raise ValueError(f"it has format {quoted(stored['format'])}, and this release reads format {FORMAT}")
        return tuple(map(_from_json, stored["sockets"]))
    except (ValueError, KeyError, TypeError) as error:
        raise NodeError(f"{GOAL_RECORD} can't be read ({shortened(str(error))}). Removing it loses no data.") from error


def remember(written: WrittenGoal) -> None:
    """Replace the entry of one socket."""
    _write([written, *_apart_from(written.goal.socket)])


def forget(socket: int) -> None:
    _write(_apart_from(socket))


def _apart_from(socket: int) -> list[WrittenGoal]:
    return [written for written in read() if written.goal.socket != socket]


def _write(entries: list[WrittenGoal]) -> None:
    sockets = [_to_json(entry) for entry in sorted(entries)]
    replace_text(GOAL_RECORD, json.dumps({"format": FORMAT, "sockets": sockets}, indent=2) + "\n")


def _to_json(entry: WrittenGoal) -> dict[str, Any]:
    promised = {field: getattr(entry.promised, field) for field in ("memory", "appdirect", "interleave_sets")}
    return {**entry._asdict(), "goal": entry.goal._asdict(), "promised": promised}


def _from_json(entry: dict[str, Any]) -> WrittenGoal:
    goal, promised = entry["goal"], entry["promised"]
    if goal["mode"] not in (APPDIRECT, NOT_INTERLEAVED):
        raise ValueError(f"{quoted(goal['mode'])} is not a region mode")
    sets = (of_type(list, members) for members in of_type(list, promised["interleave_sets"]))
    return WrittenGoal(
        SocketGoal(
            socket=of_type(int, goal["socket"]),
            mode=goal["mode"],
            memory_percent=of_type(int, goal["memory_percent"]),
            reserved_percent=of_type(int, goal["reserved_percent"]),
        ),
        of_type(str, entry["boot_id"]),
        Division(
            memory=of_type(int, promised["memory"]),
            appdirect=of_type(int, promised["appdirect"]),
            interleave_sets=tuple(tuple(of_type(str, module) for module in members) for members in sets),
        ),
        of_type(bool, entry["settled"]),
        of_type(bool, entry.get("unfinished", False)),  # release 1.0.0 neither writes nor reads it
    )
