"""ipmctl: what it sees of Optane modules, and the commands that write and cancel goals."""

from __future__ import annotations

import os
from typing import Callable, Sequence, TypeVar

from ...adapters import sysfs
from ...base.commands import attempt
from ...base.errors import NodeError
from ...base.files import BOOT_ID, read_attribute
from ...model.node import Region
from . import goal_record
from . import ipmctl_output as output
from .model import APPDIRECT, NOT_INTERLEAVED, Optane, OptaneModule, PendingGoal, SocketGoal

T = TypeVar("T")

READ_SECONDS = 120.0
WRITE_SECONDS = 600.0
# ipmctl wants the verb, then options, targets and properties. Without -u, sizes follow the host's preferences.
_SHOW = ("ipmctl", "show", "-o", "nvmxml", "-u", "B", "-a")
SHOW_MODULES = (*_SHOW, "-dimm")
SHOW_REGIONS = (*_SHOW, "-region")
SHOW_GOALS = (*_SHOW, "-goal")
SHOW_CAPABILITIES = (*_SHOW, "-system", "-capabilities")
SHOW_SENSORS = ("ipmctl", "show", "-o", "nvmxml", "-a", "-sensor")
VERSION = ("ipmctl", "version")
DIAGNOSE = ("ipmctl", "start", "-diagnostic", "Config")
_MEMORY_TYPES = {APPDIRECT: "AppDirect", NOT_INTERLEAVED: "AppDirectNotInterleaved"}


class _NoModules(NodeError):
    pass


def read(with_sensors: bool = True) -> Optane | None:
    """None if ipmctl manages no modules. Never raises: what can't be read goes into `unknown`."""
    if os.geteuid():
        # Debian's ipmctl tells other users that there are no modules.
        unknown = ("ipmctl shows modules only to root.",)
        return Optane(unknown=unknown, layout_read=False) if _kernel_has_optane() else None
    optane = Optane(layout_read=False)
    try:
        try:
            optane = optane._replace(modules=_ask(SHOW_MODULES, output.modules))
        except _NoModules:
            return None
        except NodeError as error:
            optane = optane._replace(unknown=(str(error),))
        optane = optane._replace(version=_ask(VERSION, output.version))
        if optane.unknown:
            return optane
        optane = optane._replace(regions=_ask(SHOW_REGIONS, output.regions))
        optane = optane._replace(pending=read_pending(), written=goal_record.read(), layout_read=True)
    except NodeError as error:
        optane = optane._replace(unknown=(*optane.unknown, str(error)))
    return _with_details(optane, with_sensors) if optane.modules else optane


def _kernel_has_optane() -> bool:
    return any(module.is_optane for module in map(sysfs.complete_module, sysfs.outline().modules))


def _with_details(optane: Optane, with_sensors: bool) -> Optane:
    def or_unknown(command: Sequence[str], parse: Callable[[str], T]) -> T | None:
        try:
            return _ask(command, parse)
        except NodeError as error:
            unknown.append(str(error))
            return None

    unknown = list(optane.unknown)
    capabilities = or_unknown(SHOW_CAPABILITIES, output.capabilities) if optane.layout_read else None
    sensors = (or_unknown(SHOW_SENSORS, output.sensors) if with_sensors else None) or {}
    modules: tuple[OptaneModule, ...] = tuple(m._replace(sensors=sensors.get(m.id)) for m in optane.modules)
    boot_id = read_attribute(BOOT_ID) or ""
    diagnostic = _diagnose() if any(written.awaits_verdict(boot_id) for written in optane.written) else ()
    return optane._replace(modules=modules, capabilities=capabilities, diagnostic=diagnostic, unknown=tuple(unknown))


def _diagnose() -> tuple[str, ...]:
    """The exit status says nothing of the findings."""
    try:
        return output.findings(attempt(DIAGNOSE, READ_SECONDS).stdout)
    except (NodeError, ValueError) as error:
        return (f"It could not be read: {error}.",)


def read_pending() -> tuple[PendingGoal, ...]:
    return _ask(SHOW_GOALS, output.pending_goals)


def _ask(command: Sequence[str], parse: Callable[[str], T], seconds: float | None = None) -> T:
    try:
        completed = attempt(command, seconds or READ_SECONDS)
    except NodeError as error:
        raise NodeError(f"{error}.") from error
    name = f"`{' '.join(command)}`"
    said = output.gist(completed.stdout + completed.stderr)  # its errors go to standard output
    if completed.status >= 0 and output.says_no_modules(completed.stdout):
        raise _NoModules(f"{name} found no modules.")
    if completed.status:
        ending = "was killed by signal" if completed.status < 0 else "failed with status"
        raise NodeError(f"{name} {ending} {abs(completed.status)} ({said}).")
    try:
        return parse(completed.stdout)
    except ValueError as error:
        raise NodeError(f"The output of {name} can't be read: {error} ({said}).") from error


def with_sockets(regions: tuple[Region, ...], optane: Optane | None) -> tuple[Region, ...]:
    """Join by interleave set: neither a region's number nor its NUMA node need agree with its socket."""
    sockets = {region.iset_id: region.socket for region in (optane.regions if optane else ()) if region.iset_id}
    return tuple(region._replace(socket=sockets.get(region.iset_id or 0, region.socket)) for region in regions)


def create_goal_command(goal: SocketGoal) -> tuple[str, ...]:
    # Without -f ipmctl prompts, and at the end of its input it waits forever.
    return (
        *("ipmctl", "create", "-f", "-o", "nvmxml", "-u", "B", "-goal", "-socket", str(goal.socket)),
        f"MemoryMode={goal.memory_percent}",
        f"Reserved={goal.reserved_percent}",
        f"PersistentMemoryType={_MEMORY_TYPES[goal.mode]}",
    )


def delete_goal_command(socket: int) -> tuple[str, ...]:
    return ("ipmctl", "delete", "-goal", "-socket", str(socket))


def create_goal(goal: SocketGoal) -> None:
    """This wipes the namespace labels of the socket's modules at once, not at the reboot."""
    _ask(create_goal_command(goal), str, WRITE_SECONDS)


def delete_goal(socket: int) -> None:
    """The labels don't come back."""
    _ask(delete_goal_command(socket), str, WRITE_SECONDS)
