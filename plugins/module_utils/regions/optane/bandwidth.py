"""Finds the DIMM placements and regions that lower a socket's bandwidth or capacity, for a plan and the validator."""

from __future__ import annotations

from typing import Iterable, Iterator

from ...base.units import GIB, format_size
from ...contracts.checks import Result
from .interleaving import interleave_sets
from .model import APPDIRECT, NOT_INTERLEAVED, Division, OptaneModule, SocketGoal
from .sockets import Socket


def costs(socket: Socket, division: Division, goal: SocketGoal, cpu_limited: bool) -> Iterator[Result]:
    """`goal` is what the operator declared. Reserved capacity and missing interleaving are no faults if it has them."""
    if goal.mode != NOT_INTERLEAVED:
        causes = [*_uneven_channels(socket, division), *_mixed_sizes(socket)]
        narrow = _narrow_regions(socket, division)
        if narrow and not causes:
            remedy = (
                f"If you want that, set pmem_region_mode: {NOT_INTERLEAVED}. Otherwise write one goal for the whole "
                f"socket, which destroys its data: set pmem_region_mode: {APPDIRECT}, or use `ipmctl create -goal`."
            )
            yield Result("warn", "not-interleaved", narrow, remedy)
        elif narrow:
            causes[-1] = causes[-1]._replace(summary=f"{causes[-1].summary}, so {narrow}")
        yield from causes
    yield from _unmapped(socket, division, goal, cpu_limited)


def _slots(modules: Iterable[OptaneModule]) -> str:
    return ", ".join(module.slot for module in modules)


def _uneven_channels(socket: Socket, division: Division) -> Iterator[Result]:
    if len(socket.modules) == 1 or any(module.controller is None for module in socket.modules):
        return
    numbers = sorted({module.controller or 0 for module in socket.modules})
    by_controller = {n: [module for module in socket.modules if module.controller == n] for n in numbers}
    is_balanced = len(numbers) > 1 and len(set(map(len, by_controller.values()))) == 1
    is_one_set = any(len(members) == len(socket.modules) for members in division.interleave_sets)
    can_be_one_set = bool(socket.platform.unknown) or len(interleave_sets(socket.modules, socket.platform)) == 1
    if not (is_balanced and (is_one_set or can_be_one_set)):
        places = ", and ".join(f"{_slots(modules)} on memory controller {n}" for n, modules in by_controller.items())
        remedy = "Fill the same channels on each memory controller, as the server's manual shows."
        yield Result("warn", "uneven-channels", f"the channels are filled unevenly ({places})", remedy)


def _mixed_sizes(socket: Socket) -> Iterator[Result]:
    sizes = sorted({_whole_gib(module) for module in socket.modules})
    if len(sizes) > 1:
        groups = (f"{size} GiB in {_slots(m for m in socket.modules if _whole_gib(m) == size)}" for size in sizes)
        remedy = "Install DIMMs of the same size in all slots of a socket."
        yield Result("warn", "mixed-sizes", f"the DIMMs differ in size ({', and '.join(groups)})", remedy)


def _whole_gib(module: OptaneModule) -> int:
    return (module.capacity or 0) // GIB


def _narrow_regions(socket: Socket, division: Division) -> str | None:
    """A region's bandwidth grows with its number of modules."""
    narrow = [
        f"{format_size(size)} on {_slots(module for module in socket.modules if module.id in members)}"
        for members, size in zip(division.interleave_sets, division.region_sizes)
        if len(members) < len(socket.modules)
    ]
    if not narrow:
        return None
    regions = "a region is" if len(narrow) == 1 else f"{len(narrow)} regions are"
    return f"{regions} slower than one interleaved over all {len(socket.modules)} DIMMs ({', and '.join(narrow)})"


def _unmapped(socket: Socket, division: Division, goal: SocketGoal, cpu_limited: bool) -> Iterator[Result]:
    if not socket.maps_less_than(division, goal.reserved_percent):
        return
    unused_percent = 100 * socket.unused(division) // socket.capacity
    if goal.reserved_percent and unused_percent == goal.reserved_percent:
        return  # a share is declared in whole percents
    lost = socket.unused(division) - socket.capacity * goal.reserved_percent // 100
    members = {member for members in division.interleave_sets for member in members}
    idle = [module for module in socket.modules if module.id not in members] if members else []
    summary = f"{format_size(lost)} of {_slots(idle or socket.modules)} is left unmapped"
    accept = f"If you want to leave it unused, set the socket's pmem_reserved_percent to {max(1, unused_percent)}."
    limit = socket.platform.limits.get(socket.number)
    if cpu_limited:
        at_most = f"at most {format_size(limit.limit)} per socket, DRAM included" if limit else "no more"
        summary += f", because the CPU can map {at_most}"
        remedy = f"Install a CPU with a higher memory limit, or smaller DIMMs. {accept}"
    elif socket.has_most_regions(division):
        summary += f", because the BIOS allows {socket.platform.max_regions} regions per socket"
        remedy = f"Interleave DIMMs of the same size, which needs fewer regions. {accept}"
    else:
        remedy = (
            f"To use it, set pmem_region_mode and pmem_reserved_percent: 0. That destroys the socket's data. {accept}"
        )
    yield Result("warn", "capacity-unmapped", summary, remedy)
