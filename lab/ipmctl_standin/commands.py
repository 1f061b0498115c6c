"""The ipmctl commands that daxready uses, answered in the shapes that the real one prints."""

from __future__ import annotations

from .machine import GIB, Machine, Module

VERSION = "03.00.00.0468"
_DECLARATION = '<?xml version="1.0"?>\n'


class Labels:
    """The modules' label areas. These hold nothing; a guest's are real."""

    def have_namespaces(self, modules: list[Module]) -> bool:
        return False

    def wipe(self, modules: list[Module]) -> None:
        pass


def execute(words: list[str], machine: Machine, labels: Labels) -> tuple[int, str]:
    """Return the exit status and the standard output."""
    shows = {"-dimm": _modules, "-region": _regions, "-goal": _goals, "-sensor": _sensors, "-capabilities": _platform}
    if words == ["version"]:
        return 0, f"Intel(R) Optane(TM) Persistent Memory Command Line Interface Version {VERSION}\n"
    if words == ["start", "-diagnostic", "Config"]:
        return 0, _diagnostic(machine)
    if words[:3] == ["show", "-o", "nvmxml"] and words[-1] in shows:
        return 0, shows[words[-1]](machine)
    if words[:1] in (["create"], ["delete"]) and "-goal" in words:
        sockets = words[words.index("-socket") + 1].split(",") if "-socket" in words else None
        modules = [module for module in machine.modules if sockets is None or str(module.socket) in sockets]
        if not modules:
            return _error(13, "Socket ID is not valid")
        return _create(words, machine, modules, labels) if words[0] == "create" else _delete(modules)
    return 201, "Syntax Error: the stand-in doesn't know this command.\n"


def _create(words: list[str], machine: Machine, modules: list[Module], labels: Labels) -> tuple[int, str]:
    if "-f" not in words:
        return 201, "The real ipmctl would now prompt, and wait forever.\n"
    modules = [module for module in modules if module.health != "Non-functional"]
    if labels.have_namespaces(modules):
        return _error(124, "Namespaces exist on the requested PMem modules")
    if any(module.goal for module in modules):
        return _error(115, "A requested PMem module already has a configured goal")
    if any("Locked" in module.lock_state for module in modules):
        return _error(36, "A PMem module is locked")
    given = dict(word.split("=") for word in words if "=" in word)
    shares = int(given.get("MemoryMode", 0)), int(given.get("Reserved", 0))
    for socket in {module.socket for module in modules}:
        members = [module for module in modules if module.socket == socket]
        machine.set_goal(members, *shares, interleaved=given.get("PersistentMemoryType", "AppDirect") == "AppDirect")
    labels.wipe(modules)
    return 0, _goals(machine)


def _delete(modules: list[Module]) -> tuple[int, str]:
    for module in modules:
        module.goal = None
    return 0, "".join(f"Delete memory allocation goal from PMem module {module.id}: Success\n" for module in modules)


def _error(number: int, message: str) -> tuple[int, str]:
    return 1, f'<Error Type="1">Create region configuration goal failed: Error {number} - {message}\n</Error>\n'


def _fields(row: dict[str, object], indent: str) -> str:
    return "".join(f"{indent}<{key}>{value}</{key}>\n" for key, value in row.items())


def _list(root: str, name: str, rows: list[dict[str, object]], when_empty: str = "") -> str:
    if not rows:
        return f"{_DECLARATION}<Results>\n<Result>\n{when_empty}\n</Result>\n</Results>\n"
    body = "".join(f"  <{name}>\n{_fields(row, '   ')}  </{name}>\n" for row in rows)
    return f"{_DECLARATION} <{root}>\n{body} </{root}>\n"


def _modules(machine: Machine) -> str:
    rows: list[dict[str, object]] = [
        {
            "DimmID": module.id,
            "Capacity": f"{module.capacity} B",
            "LockState": module.lock_state,
            "HealthState": module.health,
            "HealthStateReason": "None",
            "FWVersion": "01.02.00.5446",
            "ManageabilityState": "Manageable",
            "PopulationViolation": "No",
            "DimmHandle": module.id,
            "DimmUID": module.uid,
            "SocketID": f"{module.socket:#06x}",
            "DeviceLocator": f"STANDIN_{module.socket}_{machine.on(module.socket).index(module)}",
            "MemoryCapacity": f"{module.current['memory']} B",
            "AppDirectCapacity": f"{module.current['appdirect']} B",
            "ConfigurationStatus": module.configuration,
        }
        for module in machine.modules
    ]
    return _list("DimmList", "Dimm", rows)


def _regions(machine: Machine) -> str:
    rows: list[dict[str, object]] = [
        {
            "SocketID": f"{members[0].socket:#06x}",
            "PersistentMemoryType": "AppDirect" if len(members) > 1 else "AppDirectNotInterleaved",
            "Capacity": f"{sum(module.current['appdirect'] for module in members)} B",
            "FreeCapacity": "Unknown",
            "HealthState": "Pending" if any(module.goal for module in members) else "Healthy",
            "DimmID": ", ".join(module.id for module in members),
            "RegionID": f"{number:#06x}",
            "ISetID": f"{members[0].iset_id:#018x}",
        }
        for number, members in enumerate(machine.regions(), 1)
    ]
    return _list("RegionList", "Region", rows, "There are no Regions defined in the system.")


def _goals(machine: Machine) -> str:
    sets = sorted({module.goal["set"] for module in machine.modules if module.goal})
    rows: list[dict[str, object]] = [
        {
            "SocketID": f"{module.socket:#06x}",
            "DimmID": module.id,
            "MemorySize": f"{module.goal['memory']} B",
            "AppDirect1Size": f"{module.goal['appdirect']} B",
            "AppDirect1Index": sets.index(module.goal["set"]) + 1 if module.goal["appdirect"] else "N/A",
            "AppDirect2Size": "0 B",
            "AppDirect2Index": "N/A",
            "Status": "New: A reboot is required.",
        }
        for module in machine.modules
        if module.goal
    ]
    return _list("ConfigGoalList", "ConfigGoal", rows, "There are no goal configs defined in the system.")


def _platform(_machine: Machine) -> str:
    row: dict[str, object] = {
        "PlatformConfigSupported": 1,
        "Alignment": f"{GIB} B",
        "AllowedVolatileMode": "1LM or 2LM",
        "AllowedAppDirectMode": "App Direct",
    }
    return f"{_DECLARATION} <SystemCapabilities>\n{_fields(row, '  ')} </SystemCapabilities>\n"


def _sensors(machine: Machine) -> str:
    readings = {
        "MediaTemperature": "35C",
        "ControllerTemperature": "38C",
        "PercentageRemaining": "100%",
        "LatchedDirtyShutdownCount": "0",
    }
    rows: list[dict[str, object]] = [
        {"Type": sensor, "CurrentValue": value, "DimmID": module.id}
        for module in machine.modules
        for sensor, value in {"Health": module.health, **readings}.items()
    ]
    return _list("SensorList", "Sensor", rows)


def _diagnostic(machine: Machine) -> str:
    findings = [
        f"The stand-in BIOS has not processed the goal of PMem module {module.id}."
        if module.goal
        else f"The stand-in BIOS rejected the goal of PMem module {module.id}."
        for module in machine.modules
        if module.goal or module.configuration.startswith("Failed")
    ]
    state = "Failed" if findings else "Ok"
    messages = "".join(f"          Message.{number} = {text}\n" for number, text in enumerate(findings, 1))
    return f"--Test = Config\n   State = {state}\n   --SubTest = PCD\n          State = {state}\n{messages}"
