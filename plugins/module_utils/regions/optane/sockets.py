"""The arithmetic of one socket: how its modules are divided, and whether that is what was asked for."""

from __future__ import annotations

from typing import NamedTuple, Sequence

from ...base.units import MIB, format_size, round_down
from ...model.node import Node, Region
from .model import (
    APPDIRECT,
    NOT_INTERLEAVED,
    Capabilities,
    Division,
    Optane,
    PendingGoal,
    SocketGoal,
    kernel_name,
    pending_shape,
)

_REGION_ALIGN_PER_MODULE = 16 * MIB
_BEYOND_REAL_ADDRESSES = 1 << 60


class SocketSettings(NamedTuple):
    """What the inventory says of one socket. None means left out."""

    mode: str | None = None
    memory_percent: int | None = None
    reserved_percent: int | None = None

    def agrees_with(self, goal: SocketGoal) -> bool:
        asked = (goal.mode, goal.memory_percent, goal.reserved_percent)
        return all(mine in (None, theirs) for mine, theirs in zip(self, asked))


def describe_shape(shape: Division) -> str:
    parts = [f"{format_size(shape.memory)} in Memory Mode"] if shape.memory else []
    if shape.appdirect:
        ways = " + ".join(str(len(members)) for members in shape.interleave_sets) or "no"
        parts.append(f"{format_size(shape.appdirect)} of App Direct (modules a region: {ways})")
    return " and ".join(parts) or "no capacity in use"


def describe_goal(goal: SocketGoal) -> str:
    rest = 100 - goal.memory_percent - goal.reserved_percent
    kind = "interleaved App Direct" if goal.mode == APPDIRECT else "non-interleaved App Direct"
    shares = ((rest, kind), (goal.memory_percent, "Memory Mode"), (goal.reserved_percent, "reserved"))
    return ", ".join(f"{percent}% {name}" for percent, name in shares if percent)


class Socket:
    """One socket's modules, as ipmctl and ndctl see them."""

    def __init__(self, node: Node, optane: Optane, number: int) -> None:
        self.number = number
        self.modules = optane.modules_on(number)
        self.regions = optane.regions_on(number)
        self.pending = optane.pending_on(number)
        self.written = optane.written_on(number)
        self.capacity = sum(module.capacity or 0 for module in self.modules)
        self.shape = Division(
            sum(module.memory_capacity or 0 for module in self.modules),
            sum(region.capacity for region in self.regions),
            tuple(region.modules for region in self.regions),
        )
        self._alignment = (optane.capabilities or Capabilities()).alignment
        # The firmware rounds a module's persistent part to the alignment, and then each share of it.
        self._rounding = 2 * self._alignment * len(self.modules)
        self._devs = {module.id: kernel_name(node, module) for module in self.modules}
        # By modules too, so that a region is never overlooked because the tools disagree on its interleave set.
        self.kernel_regions = tuple(
            region
            for region in node.regions
            if (region.iset_id and any(region.iset_id == own.iset_id for own in self.regions))
            or set(region.modules) & set(self._devs.values())
        )

    @property
    def is_unconfigured(self) -> bool:
        """A BIOS set to Memory Mode uses modules as RAM even when they have no configuration."""
        in_use = self.regions or self.kernel_regions or self.shape.memory
        return not in_use and all(module.configuration == "Not configured" for module in self.modules)

    @property
    def is_sound(self) -> bool:
        return all(m.configuration == "Valid" for m in self.modules) and all(
            r.health == "Healthy" for r in self.regions
        )

    @property
    def has_unlisted_region(self) -> bool:
        return len(self.kernel_regions) < len(self.regions)

    def satisfies(self, shape: Division, wanted: SocketSettings) -> bool:
        mode, memory, reserved = wanted
        if memory is not None and not (bool(memory) == bool(shape.memory) and self._is_share(shape.memory, memory)):
            return False
        if reserved is not None and not self._is_share(self.capacity - shape.memory - shape.appdirect, reserved):
            return False
        if (memory or 0) + (reserved or 0) == 100:
            return not shape.appdirect
        return mode is None or self._has_mode(shape, mode)

    def _is_share(self, size: int, percent: int) -> bool:
        return abs(size - self.capacity * percent // 100) < self._rounding

    def _has_mode(self, shape: Division, mode: str) -> bool:
        if {member for members in shape.interleave_sets for member in members} != set(self._devs):
            return False
        # A lone module is both. Unequal modules, or an odd number, are interleaved in more than one set.
        return len(self.modules) == 1 or mode == _mode_of(shape)

    def resembles(self, shape: Division, promised: Division) -> bool:
        sizes = ((shape.memory, promised.memory), (shape.appdirect, promised.appdirect))
        return sorted(map(len, shape.interleave_sets)) == sorted(map(len, promised.interleave_sets)) and all(
            bool(size) == bool(other) and abs(size - other) < self._rounding for size, other in sizes
        )

    def goal_for(self, wanted: SocketSettings, shape: Division) -> SocketGoal:
        """Fill in what was left out from a shape, unless that would leave no room for App Direct."""
        memory, reserved = wanted.memory_percent or 0, wanted.reserved_percent or 0
        if shape.appdirect and self.capacity:
            whole = {member for members in shape.interleave_sets for member in members} == set(self._devs)
            unused = self.capacity - shape.memory - shape.appdirect
            kept_memory = self._percent(shape.memory) if wanted.memory_percent is None else memory
            keeps_reserve = wanted.reserved_percent is None and whole and unused >= self._rounding
            kept_reserved = self._percent(unused) if keeps_reserve else reserved
            if kept_memory + kept_reserved < 100:
                memory, reserved = kept_memory, kept_reserved
        return SocketGoal(self.number, wanted.mode or _mode_of(shape), memory, reserved)

    def goal_behind(self, shape: Division, wanted: SocketSettings) -> SocketGoal:
        """The request that somebody else's goal stands for."""
        if shape.appdirect:
            return self.goal_for(wanted, shape)
        memory = self._percent(shape.memory) if wanted.memory_percent is None else wanted.memory_percent
        return SocketGoal(self.number, wanted.mode or APPDIRECT, memory, 100 - memory)

    def _percent(self, size: int) -> int:
        return max(1, round(100 * size / self.capacity)) if size and self.capacity else 0

    def estimate(self, goal: SocketGoal) -> tuple[PendingGoal, ...]:
        """Roughly what ipmctl will make of a goal."""
        rest = 100 - goal.memory_percent - goal.reserved_percent
        return tuple(
            PendingGoal(
                module.id,
                self.number,
                round_down((module.capacity or 0) * goal.memory_percent // 100, self._alignment),
                max(self._alignment, round_down((module.capacity or 0) * rest // 100, self._alignment)) if rest else 0,
                ((0 if goal.mode == APPDIRECT else position),) if rest else (),
            )
            for position, module in enumerate(self.modules)
        )

    def regions_after(self, pending: Sequence[PendingGoal]) -> tuple[Region, ...]:
        share = {part.module: part.appdirect_capacity // max(1, len(part.interleave_sets)) for part in pending}
        return tuple(
            Region(
                dev=f"new-region{self.number}.{position}",
                size=sum(share[member] for member in members),
                available=sum(share[member] for member in members),
                align=_REGION_ALIGN_PER_MODULE * len(members),
                address=_BEYOND_REAL_ADDRESSES + (self.number << 52) + (position << 44),
                socket=self.number,
                modules=tuple(self._devs.get(member) or member for member in members),
            )
            for position, members in enumerate(pending_shape(pending).interleave_sets)
        )


def _mode_of(shape: Division) -> str:
    separate = len(shape.interleave_sets) > 1 and all(len(members) == 1 for members in shape.interleave_sets)
    return NOT_INTERLEAVED if separate else APPDIRECT
