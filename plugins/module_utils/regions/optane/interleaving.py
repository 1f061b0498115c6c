"""Which modules of a socket will share a region. ipmctl's preview gives each module's sizes, and doesn't say that."""

from __future__ import annotations

from typing import Sequence

from .model import APPDIRECT, Division, OptaneModule, Platform, PreviewedModule

# Where the BIOS lists none, ipmctl tries these in turn. The low three bits are the channels of controller 0.
_FIRST_GENERATION_MAPS = (
    0b111_111,
    *(0b011_011, 0b101_101, 0b110_110),
    *(0b000_111, 0b111_000),
    *(0b001_001, 0b010_010, 0b100_100),
    *(0b000_011, 0b000_101, 0b000_110, 0b011_000, 0b101_000, 0b110_000),
)


def interleave_sets(modules: Sequence[OptaneModule], platform: Platform) -> list[tuple[str, ...]]:
    """Each channel map whose channels all hold a module that is still free makes a set. The rest stay alone."""
    free = list(modules)
    sets = []
    for channel_map in platform.channel_maps or _FIRST_GENERATION_MAPS:
        members = [module for module in free if _channel_bit(module, platform) & channel_map]
        if members and sum({_channel_bit(module, platform) for module in members}) == channel_map:
            sets.append(tuple(module.id for module in members))
            free = [module for module in free if module not in members]
    return [*sets, *((module.id,) for module in free)]


def _channel_bit(module: OptaneModule, platform: Platform) -> int:
    if module.controller is None or module.channel is None:
        return 0
    return 1 << (module.controller % platform.controllers * platform.channels + module.channel)


def division_of(
    sizes: Sequence[PreviewedModule], mode: str, modules: Sequence[OptaneModule], platform: Platform
) -> Division:
    shared = {part.module: part.shared_appdirect for part in sizes if part.shared_appdirect}
    if mode == APPDIRECT:
        sets = interleave_sets([module for module in modules if module.id in shared], platform)
    else:
        sets = [(module,) for module in shared]
    regions = [(members, sum(shared[member] for member in members)) for members in sets]
    for part in sizes:
        if part.own_appdirect and len(regions) != platform.max_regions:
            regions.append(((part.module,), part.own_appdirect))
    return Division(
        memory=sum(part.memory for part in sizes),
        appdirect=sum(size for _members, size in regions),
        interleave_sets=tuple(members for members, _size in regions),
        region_sizes=tuple(size for _members, size in regions),
    )
