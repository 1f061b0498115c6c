"""The validator's verdicts on each socket's regions. It judges the picture alone, and asks ipmctl for no preview."""

from __future__ import annotations

from typing import Iterator

from ...base.units import format_size
from ...contracts.checks import NODE, Result
from ...layout.declared import Layout
from ...model.node import Node
from . import bandwidth, nearest
from .model import APPDIRECT, EXISTING, SocketGoal, optane_of
from .sockets import Socket, SocketSettings, describe_goal, describe_shape


def interleave(node: Node, layout: Layout) -> Iterator[tuple[str, list[Result]]]:
    """Each socket with Optane modules, and its results."""
    optane = optane_of(node)
    if optane is None or not optane.layout_read:
        reason = " ".join(optane.unknown) if optane else "ipmctl is not installed, or finds none of the DIMMs."
        yield NODE, [_unknown(reason)]
        return
    for socket in (Socket(node, optane, number) for number in optane.sockets):
        yield f"socket {socket.number}", _interleave_of(socket, SocketSettings.of(layout, socket.number))


def _interleave_of(socket: Socket, wanted: SocketSettings) -> list[Result]:
    unread = [module.title for module in socket.modules if not module.manageable or module.memory_capacity is None]
    if unread:
        return [_unknown(f"ipmctl can't read {', '.join(unread)}.")]
    shape = socket.working_shape
    results = list(bandwidth.costs(socket, shape, _meant(socket, wanted), socket.is_at_cpu_limit(shape)))
    slots = {module.id: module.slot for module in socket.modules}
    evidence = {
        "slots": list(slots.values()),
        "regions": [
            {"size": size, "slots": [slots.get(member, member) for member in members]}
            for members, size in zip(shape.interleave_sets, shape.region_sizes)
        ],
        "memory_size": shape.memory,
        "unmapped_size": socket.unused(shape),
    }
    return [result.showing(evidence) for result in results or [Result("pass", None, describe_shape(shape))]]


def _meant(socket: Socket, wanted: SocketSettings) -> SocketGoal:
    """What is declared now, or else what was declared when daxready wrote the goal."""
    last = socket.last_goal or SocketGoal(socket.number, APPDIRECT)
    return last._replace(
        mode=last.mode if wanted.mode in (None, EXISTING) else str(wanted.mode),
        reserved_percent=last.reserved_percent if wanted.reserved_percent is None else wanted.reserved_percent,
    )


def _unknown(reason: str) -> Result:
    remedy = "Run as root, with an ipmctl that is at least as new as the DIMMs' firmware."
    return Result("warn", "interleave-unknown", f"the interleaving can't be checked: {reason}", remedy)


def shortfalls(node: Node, layout: Layout) -> Iterator[tuple[str, Result]]:
    """Sockets whose regions are not the declared ones. Without a mode, a run keeps them, so that only warns."""
    optane = optane_of(node)
    if optane is None or not optane.layout_read:
        return
    for socket in (Socket(node, optane, number) for number in optane.sockets):
        wanted = SocketSettings.of(layout, socket.number)
        is_readable = all(module.manageable and module.memory_capacity is not None for module in socket.modules)
        shape = socket.working_shape
        if wanted.mode == EXISTING or not is_readable:
            continue
        if nearest.was_promised(socket, shape, wanted) or nearest.may_be_nearest(socket, shape, wanted):
            continue
        summary = (
            f"it has {describe_shape(shape)}, with {format_size(socket.unused(shape))} unused; the layout declares "
            f"{describe_goal(socket.goal_for(wanted))}"
        )
        if wanted.mode is None:
            remedy = (
                "Set pmem_region_mode to change the regions. To keep them, set pmem_memory_percent and "
                "pmem_reserved_percent to match them."
            )
            yield f"socket {socket.number}", Result("warn", "differs", summary, remedy)
        else:
            remedy = (
                "Run provision.yml, which needs a reboot and destroys the socket's data. Or change the layout to "
                "match the socket."
            )
            yield f"socket {socket.number}", Result("fail", "differs", summary, remedy)
