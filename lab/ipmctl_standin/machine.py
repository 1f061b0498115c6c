"""The pretended hardware: modules, their goals, and a BIOS that answers those at boot."""

from __future__ import annotations

import json

GIB = 1 << 30
BIOS_MOODS = ("apply", "reject", "ignore")


class Module:
    def __init__(self, handle: int, socket: int, uid: str, capacity: int, iset_id: int) -> None:
        self.handle, self.socket, self.uid, self.capacity = handle, socket, uid, capacity
        self.iset_id = iset_id  # of any region that starts with this module
        self.configuration = "Not configured"
        self.health, self.lock_state = "Healthy", "Disabled, Frozen"
        # Each has memory and appdirect, in bytes, and set, the handle of its interleave set's first module.
        self.current = {"memory": 0, "appdirect": 0, "set": handle}
        self.goal: dict[str, int] | None = None

    @property
    def id(self) -> str:
        return f"{self.handle:#06x}"


class Machine:
    def __init__(self, modules: list[Module]) -> None:
        self.modules = modules
        self.bios = "apply"
        self.goals_written = 0

    def to_json(self) -> str:
        return json.dumps({**vars(self), "modules": [vars(module) for module in self.modules]})

    @classmethod
    def from_json(cls, text: str) -> Machine:
        stored = json.loads(text)
        machine = cls([])
        for fields in stored.pop("modules"):
            machine.modules.append(Module(0, 0, "", 0, 0))
            vars(machine.modules[-1]).update(fields)
        vars(machine).update(stored)
        return machine

    def on(self, socket: int) -> list[Module]:
        return [module for module in self.modules if module.socket == socket]

    def regions(self) -> list[list[Module]]:
        sets: dict[int, list[Module]] = {}
        for module in self.modules:
            if module.current["appdirect"]:
                sets.setdefault(module.current["set"], []).append(module)
        return list(sets.values())

    def set_goal(self, modules: list[Module], memory_percent: int, reserved_percent: int, interleaved: bool) -> None:
        """Rounds as ipmctl does: the persistent part to the nearest GiB, and the reserve upwards."""
        for module in modules:
            whole = module.capacity // GIB
            persistent = whole
            if memory_percent:
                nearest = round(module.capacity * (100 - memory_percent) / 100 / GIB)
                persistent = 0 if memory_percent == 100 else min(max(1, nearest), whole - 1)
            reserve = module.capacity * reserved_percent // 100 - (0 if memory_percent else module.capacity % GIB)
            appdirect = 0 if memory_percent + reserved_percent == 100 else max(1, persistent + -max(0, reserve) // GIB)
            first = modules[0] if interleaved else module
            module.goal = {"memory": (whole - persistent) * GIB, "appdirect": appdirect * GIB, "set": first.handle}
        self.goals_written += 1

    def boot(self) -> None:
        """Once the BIOS has answered a goal, even with a no, ipmctl stops listing it."""
        for module in self.modules:
            if module.goal is None or self.bios == "ignore":
                continue
            if self.bios == "apply":
                module.current, module.configuration = module.goal, "Valid"
            else:
                had_one = module.current["memory"] or module.current["appdirect"]
                module.configuration = "Failed - Reverted" if had_one else "Failed - Bad configuration"
            module.goal = None
