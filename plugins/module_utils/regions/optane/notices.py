"""What a plan warns of, about one socket's regions."""

from __future__ import annotations

from typing import Iterator

from ...base.units import format_size
from . import bandwidth, obstacles
from .model import Division, SocketGoal
from .offers import Offer
from .sockets import Socket, SocketSettings, describe_goal, describe_shape


def of_new_goal(socket: Socket, goal: SocketGoal, offer: Offer) -> Iterator[str]:
    lost_memory = socket.shape.memory - offer.division.memory
    if lost_memory > 0 and not socket.satisfies(socket.shape, SocketSettings(memory_percent=goal.memory_percent)):
        yield f"Socket {socket.number} will lose {format_size(lost_memory)} of Memory Mode RAM."
    yield from of_costs(socket, goal, offer.division, offer.preview.cpu_limited)
    if offer.preview.cpu_limited and not socket.maps_less_than(offer.division, goal.reserved_percent):
        yield (
            f"The new goal of socket {socket.number} is a few GiB smaller than declared, because of the CPU's memory "
            "limit."
        )
    for note in offer.preview.notes:
        yield f"ipmctl warns about the new goal of socket {socket.number}: {note}"
    if socket.pending:
        yield (
            f"ipmctl can't preview the new goal of socket {socket.number} while another is pending. daxready will "
            "cancel the pending goal, and check that ipmctl accepts the new one before it destroys anything."
        )
    if socket.platform.unknown:
        yield (
            "daxready can't tell beforehand which DIMMs the BIOS interleaves, or whether it allows Memory Mode and "
            f"App Direct together. {' '.join(socket.platform.unknown)}"
        )


def of_costs(socket: Socket, goal: SocketGoal, outcome: Division, cpu_limited: bool) -> Iterator[str]:
    for cost in bandwidth.costs(socket, outcome, goal, cpu_limited):
        yield f"With the new goal of socket {socket.number}, {cost.summary}. {cost.remedy}"


def of_nearest(socket: Socket, goal: SocketGoal, shape: Division) -> str:
    return (
        f"Socket {socket.number}: ipmctl turned {describe_goal(goal)} into {describe_shape(shape)}, because of the "
        "platform's limits."
    )


def of_unchanged(socket: Socket, wanted: SocketSettings) -> Iterator[str]:
    stays = f"Socket {socket.number} keeps {describe_shape(socket.shape)}"
    enforce = "Set pmem_region_mode to change that."
    unseen = obstacles.unseen_data(socket)
    idle = [module.title for module in socket.modules if module.configuration == "Not configured"]
    if unseen:
        yield f"Part of socket {socket.number} can't be used: {unseen}."
    elif wanted.mode is not None:
        return
    elif not socket.satisfies(socket.shape, wanted):
        yield f"{stays}, not the declared percentages. {enforce}"
    elif not socket.regions and wanted == SocketSettings():
        yield f"{stays}, and has no region. {enforce}"
    elif socket.regions and idle:
        yield f"{stays}, and doesn't use the unconfigured {', '.join(idle)}. {enforce}"
