"""The file in which daxready remembers the goals it wrote, so that it can judge the BIOS's answer."""

from __future__ import annotations

from typing import Any

from ...base.fields import Fields, plain
from ...base.json_text import of_type
from ...base.quoting import quoted
from ...base.stored import StoredFile
from .model import APPDIRECT, GOAL_RECORD, NOT_INTERLEAVED, Division, SocketGoal, WrittenGoal


def _entry(entry: Fields) -> WrittenGoal:
    goal, promised = entry.inner("goal"), entry.inner("promised")
    if goal.text("mode") not in (APPDIRECT, NOT_INTERLEAVED):
        raise ValueError(f"{quoted(goal.text('mode'))} is not a region mode")
    sets = (of_type(list, members) for members in of_type(list, promised.as_stored()["interleave_sets"]))
    entry = entry.with_defaults(unfinished=False, by_operator=False)
    return WrittenGoal(
        SocketGoal(goal.number("socket"), goal.text("mode"), *map(goal.number, ("memory_percent", "reserved_percent"))),
        entry.text("boot_id"),
        Division(
            promised.number("memory"),
            promised.number("appdirect"),
            tuple(tuple(of_type(str, module) for module in members) for members in sets),
        ),
        *map(entry.flag, ("settled", "unfinished", "by_operator")),
    )


def _encode(entries: tuple[WrittenGoal, ...]) -> dict[str, Any]:
    sockets = plain(sorted(entries))
    for entry in sockets:
        del entry["promised"]["region_sizes"]
    return {"sockets": sockets}


def stored_at(path: str) -> StoredFile[tuple[WrittenGoal, ...]]:
    return StoredFile(
        path, 1, lambda file: tuple(map(_entry, file.rows("sockets"))), (), "Removing it loses no data.", _encode
    )


GOALS = stored_at(GOAL_RECORD)


def remember(written: WrittenGoal) -> None:
    """Replace the entry of one socket."""
    GOALS.write((written, *apart_from(written.goal.socket)))


def forget(socket: int) -> None:
    GOALS.write(apart_from(socket))


def apart_from(socket: int) -> tuple[WrittenGoal, ...]:
    return tuple(written for written in GOALS.read() if written.goal.socket != socket)
