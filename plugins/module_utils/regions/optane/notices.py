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
        yield f"Socket {socket.number} gives up {format_size(lost_memory)} of Memory Mode RAM."
    yield from of_costs(socket, goal, offer.division, offer.preview.cpu_limited)
    if offer.preview.cpu_limited and not socket.maps_less_than(offer.division, goal.reserved_percent):
        yield f"The CPU's memory limit takes a few GiB off the new goal of socket {socket.number}."
    for note in offer.preview.notes:
        yield f"Of the new goal of socket {socket.number}, ipmctl says: {note}"
    if socket.pending:
        yield (
            f"ipmctl can't say whether it takes the new goal of socket {socket.number} while another is pending. "
            "The run cancels that one, and asks before it destroys anything."
        )
    if socket.platform.unknown:
        yield (
            "daxready can't tell beforehand which modules the BIOS interleaves, or whether it allows Memory Mode and "
            f"App Direct together. {' '.join(socket.platform.unknown)}"
        )


def of_costs(socket: Socket, goal: SocketGoal, outcome: Division, cpu_limited: bool) -> Iterator[str]:
    for cost in bandwidth.costs(socket, outcome, goal, cpu_limited):
        yield f"With the new goal of socket {socket.number}, {cost.summary}. {cost.remedy}"


def of_nearest(socket: Socket, goal: SocketGoal, shape: Division) -> str:
    return (
        f"Socket {socket.number}: ipmctl turned {describe_goal(goal)} into {describe_shape(shape)}, "
        "to suit the platform's limits."
    )


def of_unchanged(socket: Socket, wanted: SocketSettings) -> Iterator[str]:
    stays = f"Socket {socket.number} keeps {describe_shape(socket.shape)}"
    enforce = "Set pmem_region_mode to change that."
    unseen = obstacles.unseen_data(socket)
    idle = [module.title for module in socket.modules if module.configuration == "Not configured"]
    if unseen:
        yield f"Part of socket {socket.number} is out of reach: {unseen}."
    elif wanted.mode is not None:
        return
    elif not socket.satisfies(socket.shape, wanted):
        yield f"{stays}, not the declared shares. {enforce}"
    elif not socket.regions and wanted == SocketSettings():
        yield f"{stays}, and has no region. {enforce}"
    elif socket.regions and idle:
        yield f"{stays}, without the unconfigured {', '.join(idle)}. {enforce}"
