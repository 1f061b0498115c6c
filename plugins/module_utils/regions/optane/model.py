"""The part of the picture that only ipmctl can see. Sizes are bytes; None means "not known"."""

from __future__ import annotations

from typing import NamedTuple, Sequence

from ...model.node import Module, Node

BACKEND = "optane"
APPDIRECT = "appdirect"
NOT_INTERLEAVED = "appdirect_not_interleaved"
EXISTING = "existing"
GOAL_RECORD = "/var/lib/daxready/goal.json"


class Sensors(NamedTuple):
    health: str | None = None  # the words of OptaneModule.health
    media_celsius: int | None = None
    controller_celsius: int | None = None
    life_remaining_percent: int | None = None
    dirty_shutdowns: int | None = None  # the latched count; the other also rises on a clean power-off
    # The module's own alarm thresholds, where the alarm is enabled.
    media_alarm_celsius: int | None = None
    controller_alarm_celsius: int | None = None
    life_alarm_percent: int | None = None


class OptaneModule(NamedTuple):
    id: str  # ipmctl's DimmID: the handle or the UID, by the host's preference
    socket: int
    handle: int | None = None  # equals Module.handle
    uid: str | None = None  # equals Module.id
    locator: str | None = None  # the slot's name on the board
    firmware: str | None = None
    # Healthy, Noncritical failure, Critical failure, Fatal failure, Non-functional, Unmanageable or Unknown
    health: str = "Unknown"
    health_reason: str | None = None
    lock_state: tuple[str, ...] = ()  # of Disabled, Unlocked, Locked, Frozen, Exceeded, MP Exceeded, Not Supported
    manageable: bool = True
    population_violation: bool = False
    configuration: str = "Unknown"  # Valid, Not configured, or "Failed - " and a cause
    capacity: int | None = None
    memory_capacity: int | None = None
    appdirect_capacity: int | None = None
    sensors: Sensors | None = None

    @property
    def locked(self) -> bool:
        return "Locked" in self.lock_state

    @property
    def title(self) -> str:
        return f"{self.id} ({self.locator})" if self.locator else self.id


class OptaneRegion(NamedTuple):
    iset_id: int  # equals Region.iset_id; zero for a region that the BIOS did not map
    socket: int
    capacity: int
    free: int | None = None
    health: str = "Unknown"  # Healthy, Pending, Locked or Error; Pending and Locked hide an error
    modules: tuple[str, ...] = ()  # OptaneModule.id


class PendingGoal(NamedTuple):
    """One module's part of a goal that the BIOS has yet to answer."""

    module: str  # OptaneModule.id
    socket: int
    memory_capacity: int
    appdirect_capacity: int
    interleave_sets: tuple[int, ...] = ()  # modules that share a number will share a region
    status: str = "New"


class Capabilities(NamedTuple):
    configurable: bool = True  # the BIOS takes goals from the operating system
    appdirect_allowed: bool = True
    memory_mode_allowed: bool = True
    alignment: int = 1 << 30


class SocketGoal(NamedTuple):
    """What is asked of the BIOS for one socket."""

    socket: int
    mode: str = APPDIRECT
    memory_percent: int = 0
    reserved_percent: int = 0


class Division(NamedTuple):
    """How one socket's modules are divided, or will be."""

    memory: int = 0
    appdirect: int = 0
    interleave_sets: tuple[tuple[str, ...], ...] = ()  # the OptaneModule.id of each region's members


class WrittenGoal(NamedTuple):
    """The last goal that daxready wrote for a socket. ipmctl forgets one that the BIOS answered, even with a no."""

    goal: SocketGoal
    boot_id: str  # of the boot in which it was written
    promised: Division  # what ipmctl made of the percentages
    settled: bool = False  # a later run saw it applied

    def awaits_verdict(self, boot_id: str) -> bool:
        return not self.settled and self.boot_id != boot_id


class Optane(NamedTuple):
    version: str = ""
    modules: tuple[OptaneModule, ...] = ()
    regions: tuple[OptaneRegion, ...] = ()
    pending: tuple[PendingGoal, ...] = ()
    capabilities: Capabilities | None = None
    written: tuple[WrittenGoal, ...] = ()
    diagnostic: tuple[str, ...] = ()  # ipmctl's configuration findings; read only while a goal awaits its verdict
    unknown: tuple[str, ...] = ()  # what could not be read, as sentences
    layout_read: bool = True  # modules, regions, pending and written are whole

    @property
    def release(self) -> tuple[int, ...]:
        """03.00.00.0468-1 is (3, 0, 0, 468)."""
        return tuple(int(part) for part in self.version.partition("-")[0].split(".") if part.isdigit())

    @property
    def sockets(self) -> tuple[int, ...]:
        return tuple(sorted({module.socket for module in self.modules}))

    def modules_on(self, socket: int) -> tuple[OptaneModule, ...]:
        return tuple(module for module in self.modules if module.socket == socket)

    def regions_on(self, socket: int) -> tuple[OptaneRegion, ...]:
        return tuple(region for region in self.regions if region.socket == socket)

    def pending_on(self, socket: int) -> tuple[PendingGoal, ...]:
        return tuple(goal for goal in self.pending if goal.socket == socket)

    def written_on(self, socket: int) -> WrittenGoal | None:
        return next((written for written in self.written if written.goal.socket == socket), None)


def optane_of(node: Node) -> Optane | None:
    """None when ipmctl is absent or manages nothing."""
    seen = node.backends.get(BACKEND)
    return seen if isinstance(seen, Optane) else None


def kernel_name(node: Node, managed: OptaneModule) -> str | None:
    """By ID where the tools agree on it. A handle is unique only on its bus, so it counts only among Optane modules."""
    by_id = [module for module in node.modules if module.id and module.id == managed.uid]
    by_handle = [m for m in node.modules if m.is_optane and m.handle is not None and m.handle == managed.handle]
    return next((module.dev for module in by_id + by_handle), None)


def ipmctl_module_for(node: Node, module: Module) -> OptaneModule | None:
    optane = optane_of(node) or Optane()
    return next((managed for managed in optane.modules if kernel_name(node, managed) == module.dev), None)


def pending_shape(pending: Sequence[PendingGoal]) -> Division:
    numbers = sorted({number for part in pending for number in part.interleave_sets})
    return Division(
        sum(part.memory_capacity for part in pending),
        sum(part.appdirect_capacity for part in pending),
        tuple(tuple(part.module for part in pending if number in part.interleave_sets) for number in numbers),
    )
