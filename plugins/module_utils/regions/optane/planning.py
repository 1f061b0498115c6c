"""Decides which sockets need an ipmctl goal, and judges what the BIOS made of the last one."""

from __future__ import annotations

from ...base.units import format_size
from ...layout.declared import Layout
from ...model.node import Node, Region
from ...model.refusal import Refusal
from ...planner.consent import Permits
from ...planner.plan import Action, RegionPlan
from . import obstacles
from .actions import KeepGoal, SettleGoal, WriteGoal
from .model import EXISTING, Division, Optane, PendingGoal, SocketGoal, WrittenGoal, optane_of, pending_shape
from .sockets import Socket, SocketSettings, describe_goal, describe_shape


def plan_goals(node: Node, layout: Layout, permits: Permits) -> RegionPlan:
    """For a node on which ipmctl or the kernel sees Optane. Modules that ipmctl doesn't manage keep their regions."""
    optane = optane_of(node)
    if optane is None:
        if "ipmctl" not in node.host.tools:
            return RegionPlan(warnings=("Whether the Optane modules need a goal is known once ipmctl is installed.",))
        optane = Optane(unknown=("ipmctl finds none of the Optane modules that the kernel has.",), layout_read=False)
    if not optane.layout_read:
        return _without_picture(node, optane, layout)
    return _Planner(node, optane, layout, permits).plan()


def _without_picture(node: Node, optane: Optane, layout: Layout) -> RegionPlan:
    """The regions that exist are still used, unless the inventory asks for something that can't be confirmed."""
    modes = {layout.region_mode.everywhere, *layout.region_mode.by_socket.values()}
    is_version_1 = optane.release[:1] == (1,)
    if modes == {EXISTING} or (node.regions and (is_version_1 or modes <= {None, EXISTING})):
        return RegionPlan(warnings=(f"The regions are used as they are, unchecked. {' '.join(optane.unknown)}",))
    if is_version_1:
        return RegionPlan(refusals=tuple(obstacles.of_tools(node, optane)))
    return RegionPlan(refusals=(obstacles.unreadable(optane.unknown),))


class _Planner:
    def __init__(self, node: Node, optane: Optane, layout: Layout, permits: Permits) -> None:
        self.node, self.optane, self.layout, self.permits = node, optane, layout, permits
        self.sockets = [Socket(node, optane, number) for number in optane.sockets]
        self.actions: list[Action] = []
        self.refusals: list[Refusal] = []
        self.warnings: list[str] = []
        self.replaced: set[str] = set()
        self.expected: list[Region] = []
        self.reboot_reasons: list[str] = []

    def plan(self) -> RegionPlan:
        self._check_socket_numbers()
        for socket in self.sockets:
            self._plan_socket(socket)
        if any(isinstance(action, WriteGoal) for action in self.actions):
            self.refusals += obstacles.of_tools(self.node, self.optane)
            self._check_all_regions_placed()
        if self.reboot_reasons:
            self.refusals += obstacles.of_reboot(self.layout, self.reboot_reasons)
        return RegionPlan(
            actions=() if self.refusals else tuple(self.actions),
            refusals=tuple(self.refusals),
            warnings=tuple(self.warnings),
            replaced=frozenset(self.replaced),
            expected=tuple(self.expected),
            needs_reboot=bool(self.reboot_reasons),
        )

    def _check_socket_numbers(self) -> None:
        for name in ("region_mode", "memory_percent", "reserved_percent"):
            for number in sorted(set(getattr(self.layout, name).by_socket) - set(self.optane.sockets)):
                have = ", ".join(map(str, self.optane.sockets))
                found = f"pmem_{name} names socket {number}, which has no Optane module."
                self.refusals.append(Refusal("no-such-socket", found, f"Name only these sockets: {have}."))

    def _check_all_regions_placed(self) -> None:
        placed = {region.dev for socket in self.sockets for region in socket.kernel_regions}
        for region in self.node.regions:
            if region.dev not in placed and any(module.is_optane for module in self.node.modules_of(region)):
                self.refusals.append(obstacles.unreadable((f"ipmctl doesn't list the modules of {region.dev}.",)))

    def _plan_socket(self, socket: Socket) -> None:
        settings = (self.layout.region_mode, self.layout.memory_percent, self.layout.reserved_percent)
        wanted = SocketSettings(*(setting.on(socket.number) for setting in settings))
        written = socket.written
        if written and written.awaits_verdict(self.node.host.boot_id):
            if self._is_applied(socket, written):
                self._settle(socket, written)
            elif wanted.agrees_with(written.goal):
                self.refusals.append(obstacles.not_applied(self.optane, socket, written))
                return
        may_change = wanted.mode != EXISTING and (wanted.mode is not None or socket.is_unconfigured)
        if socket.pending:
            self._plan_pending(socket, wanted, may_change)
        elif may_change and (socket.is_unconfigured or not self._gives(socket, socket.shape, wanted)):
            self._write(socket, socket.goal_for(wanted, socket.shape))
        else:
            self._leave(socket, wanted)

    def _is_applied(self, socket: Socket, written: WrittenGoal) -> bool:
        as_asked = socket.satisfies(socket.shape, SocketSettings(*written.goal[1:]))
        return not socket.pending and socket.is_sound and (as_asked or socket.resembles(socket.shape, written.promised))

    def _settle(self, socket: Socket, written: WrittenGoal) -> None:
        if socket.has_unlisted_region:
            found = f"The BIOS applied the goal of socket {socket.number}, but the kernel doesn't show its regions."
            self.refusals.append(Refusal("region-unseen", found, "Run `modprobe nfit`, and see the kernel's log."))
        self.actions.append(SettleGoal(written))

    def _gives(self, socket: Socket, shape: Division, wanted: SocketSettings) -> bool:
        """Whether a shape is what was asked for, or the nearest that ipmctl could offer when it was asked."""
        if socket.satisfies(shape, wanted):
            return True
        written = socket.written
        if not written or socket.satisfies(shape, SocketSettings(*written.goal[1:])):
            return False
        if not (wanted.agrees_with(written.goal) and socket.resembles(shape, written.promised)):
            return False
        self.warnings.append(
            f"Socket {socket.number}: ipmctl turned {describe_goal(written.goal)} into {describe_shape(shape)}, "
            "to suit the platform's limits."
        )
        return True

    def _plan_pending(self, socket: Socket, wanted: SocketSettings, may_change: bool) -> None:
        shape, written = pending_shape(socket.pending), socket.written
        is_ours = bool(
            written
            and not written.settled
            and written.boot_id == self.node.host.boot_id
            and socket.resembles(shape, written.promised)
        )
        is_whole = {part.module for part in socket.pending if part.status == "New"} == {m.id for m in socket.modules}
        found = f"Socket {socket.number} has a pending goal for {describe_shape(shape)}"
        cancel = f"cancel it with `ipmctl delete -goal -socket {socket.number}`"
        if not may_change and not (is_ours and wanted.mode is None):
            found += ", so the next boot will replace its regions and whatever is stored in them."
            self.refusals.append(Refusal("goal-pending", found, f"Reboot the node to apply it, or {cancel}."))
        elif is_whole and self._gives(socket, shape, wanted):
            self.refusals += obstacles.of_modules(socket)
            if not is_ours:
                goal = socket.goal_behind(shape, wanted)
                self.actions.append(KeepGoal(WrittenGoal(goal, self.node.host.boot_id, shape)))
            self._expect(socket, socket.pending, f"socket {socket.number} has a pending goal")
        else:
            goal = socket.goal_for(wanted, socket.shape)
            if not self.permits.for_socket(socket.number, may_hide_data=True):
                found += f"{'' if is_whole else ' on some of its modules'}; wanted is {describe_goal(goal)}."
                remedy = f"Add socket:{socket.number} to pmem_allow_destroy to replace it, or {cancel}."
                self.refusals.append(Refusal("goal-pending", found, remedy))
            self._write(socket, goal)

    def _write(self, socket: Socket, goal: SocketGoal) -> None:
        self.refusals += [*obstacles.of_modules(socket), *obstacles.of_platform(self.optane, goal)]
        unseen = obstacles.unseen_data(socket)
        if not self.permits.for_socket(socket.number, may_hide_data=bool(unseen)):
            self.refusals.append(
                Refusal(
                    "labels-unseen",
                    f"Socket {socket.number} needs a goal, which wipes its labels, and it may hold data that "
                    f"can't be seen: {unseen}.",
                    "Put back any module that was moved or removed, or add "
                    f"socket:{socket.number} to pmem_allow_destroy to give that data up.",
                )
            )
        estimate = socket.estimate(goal)
        lost_memory = socket.shape.memory - pending_shape(estimate).memory
        if lost_memory > 0 and not socket.satisfies(socket.shape, SocketSettings(memory_percent=goal.memory_percent)):
            self.warnings.append(f"Socket {socket.number} gives up {format_size(lost_memory)} of Memory Mode RAM.")
        self.actions.append(WriteGoal(goal, bool(socket.pending), socket.kernel_regions))
        reason = f"socket {socket.number} has {describe_shape(socket.shape)} and needs {describe_goal(goal)}"
        self._expect(socket, estimate, reason)

    def _expect(self, socket: Socket, pending: tuple[PendingGoal, ...], reason: str) -> None:
        self.replaced.update(region.dev for region in socket.kernel_regions)
        self.expected += socket.regions_after(pending)
        self.reboot_reasons.append(reason)

    def _leave(self, socket: Socket, wanted: SocketSettings) -> None:
        stays = f"Socket {socket.number} keeps {describe_shape(socket.shape)}"
        enforce = "Set pmem_region_mode to change that."
        unseen = obstacles.unseen_data(socket)
        idle = [module.title for module in socket.modules if module.configuration == "Not configured"]
        if unseen:
            self.warnings.append(f"Part of socket {socket.number} is out of reach: {unseen}.")
        elif wanted.mode is not None:
            return
        elif not socket.satisfies(socket.shape, wanted):
            self.warnings.append(f"{stays}, not the declared shares. {enforce}")
        elif not socket.regions and wanted == SocketSettings():
            self.warnings.append(f"{stays}, and has no region. {enforce}")
        elif socket.regions and idle:
            self.warnings.append(f"{stays}, without the unconfigured {', '.join(idle)}. {enforce}")
