"""PCAT: which goals the platform supports, and how much memory each socket can map."""

from dataclasses import dataclass
from typing import Annotated, Sequence

from ..binary import U8, U16, U32, U64, Structure, record, table
from ..hardware import GIB, Platform
from ..memory_map import ModuleState

_CAPABILITIES, _INTERLEAVE, _SOCKET = 0, 1, 6
_SUPPORTS_DRAM_ONLY, _SUPPORTS_MEMORY_MODE, _SUPPORTS_APP_DIRECT, _SUPPORTS_MIXED = 1, 1 << 1, 1 << 2, 1 << 4
_IN_MEMORY_MODE, _ALLOWS_APP_DIRECT, _ALLOWS_MEMORY_MODE = 1, 1 << 2, 1 << 4
_APP_DIRECT = 3
_STRIPE_4_KIB = 0x40
_GIB_EXPONENT = 30
_SETS_ON_A_MODULE = 2

_WAY_BITS = {1: 1, 2: 1 << 1, 3: 1 << 2, 4: 1 << 3, 6: 1 << 4}
# The channels that a 200-series socket can interleave, one bit for each.
_CHANNEL_MAPS = (
    0xFF,
    *(0x0F, 0xF0, 0x33, 0xCC, 0x55, 0xAA),
    *(0x05, 0x0A, 0x50, 0xA0, 0x03, 0x0C, 0x30, 0xC0, 0x11, 0x22, 0x44, 0x88),
    *(1 << channel for channel in range(8)),
)


@dataclass(frozen=True)
class _Capabilities(Structure):
    takes_goals: U8
    supported_modes: U8
    current_modes: U8
    set_limits: U16 = 0  # from here on, only for the 200 series
    cache_size: U32 = 0
    cache_capabilities: U8 = 0
    reserved: U16 = 0


@dataclass(frozen=True)
class _Interleave100(Structure):
    mode: U8 = _APP_DIRECT
    reserved: Annotated[bytes, "3s"] = b""
    alignment_exponent: U16 = _GIB_EXPONENT
    format_count: U16 = 0


@dataclass(frozen=True)
class _Format100(Structure):
    channel_stripe: U8 = _STRIPE_4_KIB
    controller_stripe: U8 = _STRIPE_4_KIB
    ways: U8 = 0
    recommended: U8 = 1 << 7


@dataclass(frozen=True)
class _Interleave200(Structure):
    mode: U8 = _APP_DIRECT
    reserved: Annotated[bytes, "3s"] = b""
    alignment_exponent: U16 = _GIB_EXPONENT
    channel_stripe: U8 = _STRIPE_4_KIB
    controller_stripe: U8 = _STRIPE_4_KIB
    set_limits: U16 = 0
    format_count: U16 = 0


@dataclass(frozen=True)
class _Format200(Structure):
    channel_map: U16
    recommended: U16 = 1


@dataclass(frozen=True)
class _Socket(Structure):
    socket: U16
    die: U16
    mapped_limit: U64
    mapped: U64
    dram_as_cache: U64


def build(platform: Platform, states: Sequence[ModuleState]) -> bytes:
    parts = [
        bytes(4),  # reserved
        record(_CAPABILITIES, _capabilities(platform, states).pack()),
        record(_INTERLEAVE, _interleave(platform)),
        *(record(_SOCKET, _socket(platform, socket, states).pack()) for socket in range(platform.sockets)),
    ]
    return table(b"PCAT", platform.table_revision, b"".join(parts))


def _capabilities(platform: Platform, states: Sequence[ModuleState]) -> _Capabilities:
    current = _IN_MEMORY_MODE if any(state.volatile_mapped(platform) for state in states) else 0
    current |= _ALLOWS_APP_DIRECT if platform.allows_app_direct else 0
    current |= _ALLOWS_MEMORY_MODE if platform.allows_memory_mode else 0
    supported = _SUPPORTS_DRAM_ONLY | _SUPPORTS_MEMORY_MODE | _SUPPORTS_APP_DIRECT
    if platform.series == 100:
        return _Capabilities(platform.takes_goals, supported, current)
    supported |= _SUPPORTS_MIXED if platform.mixed_mode else 0
    return _Capabilities(platform.takes_goals, supported, current, _set_limits(platform), cache_capabilities=1)


def _interleave(platform: Platform) -> bytes:
    if platform.series == 100:
        formats = [_Format100(ways=bit).pack() for bit in _WAY_BITS.values()]
        return _Interleave100(format_count=len(formats)).pack() + b"".join(formats)
    formats = [_Format200(channels).pack() for channels in _CHANNEL_MAPS]
    return _Interleave200(set_limits=_set_limits(platform), format_count=len(formats)).pack() + b"".join(formats)


def _set_limits(platform: Platform) -> int:
    return _SETS_ON_A_MODULE << 4 | platform.max_sets


def _socket(platform: Platform, socket: int, states: Sequence[ModuleState]) -> _Socket:
    """In Memory Mode the DRAM is a cache, and doesn't count as mapped."""
    own = [state for state in states if state.module.slot.socket == socket]
    volatile = sum(state.volatile_mapped(platform) for state in own)
    persistent = sum(state.persistent_mapped for state in own)
    dram = platform.dram_gib * GIB * len(platform.slots(socket))
    return _Socket(
        socket,
        die=0,
        mapped_limit=platform.cpu_limit_gib * GIB,
        mapped=persistent + (volatile or dram),
        dram_as_cache=dram if volatile else 0,
    )
