"""The arithmetic of one socket: how its DIMMs are divided, and whether that is what the layout declares."""

from __future__ import annotations

from typing import NamedTuple, Sequence

from ...base.units import MIB, format_size, round_down
from ...layout.declared import Layout
from ...model.node import Node, Region
from .model import (
    APPDIRECT,
    NOT_INTERLEAVED,
    Capabilities,
    Division,
    Optane,
    OptaneRegion,
    Platform,
    PreviewedModule,
    SocketGoal,
    kernel_name,
)

_REGION_ALIGN_PER_MODULE = 16 * MIB
_BEYOND_REAL_ADDRESSES = 1 << 60
_LEAST_RATIO, _MOST_RATIO = 3.6, 16  # of Memory Mode to DRAM, for 100-series modules


class SocketSettings(NamedTuple):
    """What the inventory says of one socket. None means left out."""

    mode: str | None = None
    memory_percent: int | None = None
    reserved_percent: int | None = None

    @classmethod
    def of(cls, layout: Layout, socket: int) -> SocketSettings:
        return cls(layout.region_mode.on(socket), layout.memory_percent.on(socket), layout.reserved_percent.on(socket))

    def agrees_with(self, goal: SocketGoal) -> bool:
        asked = (goal.mode, goal.memory_percent, goal.reserved_percent)
        return all(mine in (None, theirs) for mine, theirs in zip(self, asked))


def describe_shape(shape: Division) -> str:
    parts = [f"{format_size(shape.memory)} in Memory Mode"] if shape.memory else []
    if shape.appdirect:
        ways = " + ".join(str(len(members)) for members in shape.interleave_sets) or "no"
        parts.append(f"{format_size(shape.appdirect)} of App Direct (DIMMs per region: {ways})")
    return " and ".join(parts) or "no capacity in use"


def describe_outcome(shape: Division) -> str:
    """With each region's size. Regions that are alike are counted."""
    regions = [(size, len(members)) for members, size in zip(shape.interleave_sets, shape.region_sizes)]
    parts = [f"{format_size(shape.memory)} in Memory Mode"] if shape.memory else []
    for size, ways in dict.fromkeys(regions):
        count = regions.count((size, ways))
        modules = "1 DIMM" if ways == 1 else f"{ways} DIMMs"
        if count == 1:
            parts.append(f"a region of {format_size(size)} on {modules}")
        else:
            parts.append(f"{count} regions of {format_size(size)} on {modules} each")
    return " and ".join(parts) or "no capacity in use"


def describe_goal(goal: SocketGoal) -> str:
    kind = "interleaved App Direct" if goal.mode == APPDIRECT else "non-interleaved App Direct"
    shares = ((goal.appdirect_percent, kind), (goal.memory_percent, "Memory Mode"), (goal.reserved_percent, "reserved"))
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
        self.shape = self._shape_with(self.regions)
        self.platform = optane.platform or Platform()
        self._optane = optane
        self._alignment = (optane.capabilities or Capabilities()).alignment
        # The firmware rounds a module's persistent part to the alignment, and then each share of it.
        self.rounding = 2 * self._alignment * len(self.modules)
        self._devs = {module.id: kernel_name(node, module) for module in self.modules}
        # Match by DIMMs too, so that a region is found even if the tools disagree on its interleave set.
        self.kernel_regions = tuple(
            region
            for region in node.regions
            if (region.iset_id and any(region.iset_id == own.iset_id for own in self.regions))
            or set(region.modules) & set(self._devs.values())
        )

    def _shape_with(self, regions: Sequence[OptaneRegion]) -> Division:
        return Division(
            sum(module.memory_capacity or 0 for module in self.modules),
            sum(region.capacity for region in regions),
            tuple(region.modules for region in regions),
            tuple(region.capacity for region in regions),
        )

    @property
    def broken_regions(self) -> list[OptaneRegion]:
        """ipmctl still lists a region that the BIOS could not map. One that the kernel shows does work."""
        shown = {dev for region in self.kernel_regions for dev in region.modules}
        return [
            region
            for region in self.regions
            if (region.health == "Error" or not region.iset_id)
            and not any(self._devs.get(member) in shown for member in region.modules)
        ]

    @property
    def is_broken(self) -> bool:
        return bool(self.broken_regions) or any(module.lost_its_set for module in self.modules)

    @property
    def working_shape(self) -> Division:
        return self._shape_with([region for region in self.regions if region not in self.broken_regions])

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
    def has_whole_pending_goal(self) -> bool:
        return {part.module for part in self.pending if part.status == "New"} == set(self._devs)

    @property
    def has_unlisted_region(self) -> bool:
        return len(self.kernel_regions) < len(self.regions)

    def satisfies(self, shape: Division, wanted: SocketSettings) -> bool:
        mode, memory, reserved = wanted
        if memory is not None and not (bool(memory) == bool(shape.memory) and self._is_share(shape.memory, memory)):
            return False
        if reserved is not None and not self._is_share(self.unused(shape), reserved):
            return False
        if (memory or 0) + (reserved or 0) == 100:
            return not shape.appdirect
        return mode is None or self.has_mode(shape, mode)

    def unused(self, shape: Division) -> int:
        return self.capacity - shape.memory - shape.appdirect

    def maps_less_than(self, shape: Division, reserved_percent: int) -> bool:
        """Whether more than the reserved share is unused."""
        return self.unused(shape) - self.capacity * reserved_percent // 100 >= self.rounding

    def _is_share(self, size: int, percent: int) -> bool:
        return self.is_near(size, self.capacity * percent // 100)

    def is_near(self, size: int, other: int) -> bool:
        return abs(size - other) < self.rounding

    def has_mode(self, shape: Division, mode: str) -> bool:
        if {member for members in shape.interleave_sets for member in members} != set(self._devs):
            return False
        # A lone module is both. Unequal modules, or an odd number, are interleaved in more than one set.
        return len(self.modules) == 1 or mode == _mode_of(shape)

    def resembles(self, shape: Division, promised: Division) -> bool:
        sizes = ((shape.memory, promised.memory), (shape.appdirect, promised.appdirect))
        return shape.ways == promised.ways and all(
            bool(size) == bool(other) and self.is_near(size, other) for size, other in sizes
        )

    def is_at_cpu_limit(self, shape: Division) -> bool:
        limits = self.platform.limits
        if self.number not in limits:
            return False
        # On the first generation of boards, ipmctl 3.x counts the DRAM of every socket against each.
        counted = [self.number] if self.platform.channel_maps else list(limits)
        dram = 0 if shape.memory else sum(self._dram_mapped_on(number) for number in counted)
        return shape.memory + shape.appdirect + dram + self.rounding > limits[self.number].limit

    def _dram_mapped_on(self, number: int) -> int:
        of_modules = sum(
            (m.memory_capacity or 0) + (m.appdirect_capacity or 0) for m in self._optane.modules_on(number)
        )
        return max(0, self.platform.limits[number].mapped - of_modules)

    def bad_ratio(self, memory: int, of_ipmctl: str | None) -> str | None:
        """On the first generation of boards, ipmctl 3.x compares with the DRAM of every socket, and so is wrong."""
        if not (memory and self.platform.dram):
            return of_ipmctl
        ratio = memory * max(len(self._optane.sockets), len(self.platform.limits)) / self.platform.dram
        if _LEAST_RATIO <= ratio <= _MOST_RATIO:
            return None
        return f"it would be {ratio:.2f} times the DRAM, and ipmctl recommends {_LEAST_RATIO} to {_MOST_RATIO}"

    def has_most_regions(self, shape: Division) -> bool:
        return len(shape.interleave_sets) == self.platform.max_regions

    @property
    def last_goal(self) -> SocketGoal | None:
        """The goal that daxready applied, unless somebody has reconfigured the socket since."""
        written = self.written
        if written and (self.resembles(self.shape, written.promised) or (written.settled and not self.is_sound)):
            return written.goal
        return None

    def goal_for(self, wanted: SocketSettings, before: SocketGoal | None = None) -> SocketGoal:
        """Fill in what was left out from an earlier goal, unless that would leave no room for App Direct."""
        before = before or self.last_goal or self.goal_behind(self.working_shape)
        memory = before.memory_percent if wanted.memory_percent is None else wanted.memory_percent
        reserved = before.reserved_percent if wanted.reserved_percent is None else wanted.reserved_percent
        if memory + reserved >= 100 or before.memory_percent + before.reserved_percent == 100:
            memory, reserved = wanted.memory_percent or 0, wanted.reserved_percent or 0
        return SocketGoal(self.number, wanted.mode or before.mode, memory, reserved)

    def goal_behind(self, shape: Division) -> SocketGoal:
        """The goal that would give this shape. Capacity that is unused because of a platform limit doesn't count as
        reserved.
        """
        memory = self._percent(shape.memory)
        if not shape.appdirect:
            return SocketGoal(self.number, APPDIRECT, memory, 100 - memory)
        is_whole = {member for members in shape.interleave_sets for member in members} == set(self._devs)
        is_limited = self.is_at_cpu_limit(shape) or self.has_most_regions(shape)
        has_reserve = is_whole and not is_limited and self.maps_less_than(shape, 0)
        return SocketGoal(self.number, _mode_of(shape), memory, self._percent(self.unused(shape)) if has_reserve else 0)

    def _percent(self, size: int) -> int:
        return max(1, round(100 * size / self.capacity)) if size and self.capacity else 0

    def estimate(self, goal: SocketGoal) -> tuple[PreviewedModule, ...]:
        """Roughly what ipmctl will make of a goal."""
        rest = goal.appdirect_percent
        return tuple(
            PreviewedModule(
                module.id,
                round_down((module.capacity or 0) * goal.memory_percent // 100, self._alignment),
                max(self._alignment, round_down((module.capacity or 0) * rest // 100, self._alignment)) if rest else 0,
                0,
            )
            for module in self.modules
        )

    def regions_after(self, shape: Division) -> tuple[Region, ...]:
        return tuple(
            Region(
                dev=f"new-region{self.number}.{position}",
                size=size,
                available=size,
                align=_REGION_ALIGN_PER_MODULE * len(members),
                address=_BEYOND_REAL_ADDRESSES + (self.number << 52) + (position << 44),
                socket=self.number,
                modules=tuple(self._devs.get(member) or member for member in members),
            )
            for position, (members, size) in enumerate(zip(shape.interleave_sets, shape.region_sizes))
        )


def _mode_of(shape: Division) -> str:
    separate = len(shape.interleave_sets) > 1 and all(len(members) == 1 for members in shape.interleave_sets)
    return NOT_INTERLEAVED if separate else APPDIRECT
