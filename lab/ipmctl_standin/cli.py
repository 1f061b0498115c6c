"""In a guest: `ipmctl`, and `ipmctl-standin` to control it."""

from __future__ import annotations

import os
import sys

from .commands import Labels, execute
from .machine import BIOS_MOODS, Machine

STATE = "/var/lib/ipmctl-standin.json"
USAGE = f"usage: ipmctl-standin factory | boot | goals-written | bios {'|'.join(BIOS_MOODS)}"


def _load() -> Machine:
    with open(STATE) as file:
        return Machine.from_json(file.read())


def _save(machine: Machine) -> None:
    with open(STATE, "w") as file:
        file.write(machine.to_json())
        file.flush()
        os.fsync(file.fileno())


def ipmctl(words: list[str]) -> int:
    machine, labels = _load(), Labels()
    if words[:1] == ["create"]:
        # Imported late: every read would pay a second for it on an emulated CPU.
        from .guest import RealLabels

        labels = RealLabels()
    status, output = execute(words, machine, labels)
    if words[:1] in (["create"], ["delete"]):
        _save(machine)
    sys.stdout.write(output)
    return status


def control(words: list[str]) -> int:
    from . import guest

    if words == ["factory"]:
        machine = guest.discover()
        guest.map_regions(machine)
    elif words == ["boot"]:
        machine = _load()
        machine.boot()
        guest.map_regions(machine)
    elif len(words) == 2 and words[0] == "bios" and words[1] in BIOS_MOODS:
        machine = _load()
        machine.bios = words[1]
    elif words == ["goals-written"]:
        print(_load().goals_written)
        return 0
    else:
        print(USAGE, file=sys.stderr)
        return 2
    _save(machine)
    return 0
