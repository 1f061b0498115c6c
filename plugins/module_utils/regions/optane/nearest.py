"""Whether a socket that differs from the layout is as close to it as ipmctl can get."""

from __future__ import annotations

from .interleaving import interleave_sets
from .model import NOT_INTERLEAVED, Division
from .sockets import Socket, SocketSettings


def was_promised(socket: Socket, shape: Division, wanted: SocketSettings) -> bool:
    """By the record: ipmctl gave this shape when daxready asked for what is wanted."""
    written = socket.written
    has_new_module = not socket.pending and any(m.configuration == "Not configured" for m in socket.modules)
    if not written or has_new_module or socket.satisfies(shape, SocketSettings(*written.goal[1:])):
        return False
    return wanted.agrees_with(written.goal) and socket.resembles(shape, written.promised)


def is_as_good_as(socket: Socket, shape: Division, offered: Division, wanted: SocketSettings) -> bool:
    """By ipmctl's preview: its offer brings no declared setting nearer."""
    mode, memory, reserved = wanted
    has_mode = shape.ways == offered.ways or socket.satisfies(shape, SocketSettings(mode))
    has_memory = socket.satisfies(shape, SocketSettings(memory_percent=memory)) or (
        bool(shape.memory) == bool(offered.memory) and socket.is_near(shape.memory, offered.memory)
    )
    # Anything from the declared reserve to the offered one will do: under one CPU limit, 2.x maps more than 3.x.
    least, most = sorted((socket.capacity * (reserved or 0) // 100, socket.unused(offered)))
    has_reserve = reserved is None or least - socket.rounding < socket.unused(shape) < most + socket.rounding
    return has_mode and has_memory and has_reserve


def may_be_nearest(socket: Socket, shape: Division, wanted: SocketSettings) -> bool:
    """Without a preview: the platform's limits explain all that differs."""
    return socket.satisfies(shape, wanted) or (
        _shares_are_explained(socket, shape, wanted) and _mode_is_explained(socket, shape, wanted)
    )


def _shares_are_explained(socket: Socket, shape: Division, wanted: SocketSettings) -> bool:
    _mode, memory, reserved = wanted
    if memory is not None and not socket.satisfies(shape, SocketSettings(memory_percent=memory)):
        # Every module gives the same amount, so the smallest one caps it. The CPU's limit takes App Direct first.
        most = min(module.capacity or 0 for module in socket.modules) * len(socket.modules)
        is_capped = socket.is_near(shape.memory, most) or (socket.is_at_cpu_limit(shape) and not shape.appdirect)
        return is_capped and 0 < shape.memory < socket.capacity * memory // 100
    if reserved is None or socket.satisfies(shape, SocketSettings(reserved_percent=reserved)):
        return True
    return (socket.is_at_cpu_limit(shape) or socket.has_most_regions(shape)) and socket.maps_less_than(shape, reserved)


def _mode_is_explained(socket: Socket, shape: Division, wanted: SocketSettings) -> bool:
    mode, memory, reserved = wanted
    if (memory or 0) + (reserved or 0) == 100:
        return not shape.appdirect
    if mode is None or socket.has_mode(shape, mode):
        return True
    if not shape.appdirect:
        return socket.is_at_cpu_limit(shape)
    if mode == NOT_INTERLEAVED:
        return set(shape.ways) == {1} and (socket.has_most_regions(shape) or socket.is_at_cpu_limit(shape))
    cannot_interleave = len(interleave_sets(socket.modules, socket.platform)) == len(socket.modules)
    return (cannot_interleave or bool(socket.platform.unknown)) and socket.has_mode(shape, NOT_INTERLEAVED)
