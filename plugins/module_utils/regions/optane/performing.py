"""Carries out the steps that concern goals."""

from __future__ import annotations

from typing import Any, Callable, Mapping

from ...adapters import reader, state
from ...base.errors import NodeError
from ...model.node import Node, Region
from ...model.record import Released
from . import goal_record, ipmctl
from .actions import KeepGoal, SettleGoal, WriteGoal
from .model import WrittenGoal, optane_of, pending_shape
from .sockets import Socket


def _keep(action: KeepGoal, node: Node) -> None:
    _forget_regions(_socket(node, action.written.goal.socket))
    goal_record.remember(action.written)


def _settle(action: SettleGoal, node: Node) -> None:
    _release_regions(_socket(node, action.written.goal.socket))
    goal_record.remember(action.written._replace(settled=True))


def _socket(node: Node, number: int) -> Socket:
    optane = optane_of(node)
    if optane is None:
        raise NodeError("ipmctl no longer finds any module")
    return Socket(node, optane, number)


def _write(action: WriteGoal, node: Node) -> None:
    number = action.goal.socket
    # Look again: earlier steps removed namespaces, and ipmctl's own guard overlooks labels that it can't read.
    modules, regions = reader.read_topology()
    socket = _socket(node._replace(modules=modules, regions=regions), number)
    for region in socket.kernel_regions:
        if not _is_empty(region):
            holds = ", ".join(namespace.title for namespace in region.namespaces) or "labels that can't be read"
            raise NodeError(f"No goal was written for socket {number}: {region.dev} still has {holds}.")
    _forget_regions(socket)
    if action.replaces_pending:
        ipmctl.delete_goal(number)
    ipmctl.create_goal(action.goal)
    pending = [part for part in ipmctl.read_pending() if part.socket == number]
    left_out = [module.title for module in socket.modules if all(part.module != module.id for part in pending)]
    if left_out:
        ipmctl.delete_goal(number)
        raise NodeError(
            f"ipmctl left {', '.join(left_out)} out of the goal for socket {number}, so the goal was cancelled. "
            "See `ipmctl start -diagnostic`."
        )
    # Only now: a record without a goal would look like a rejection after the next boot.
    goal_record.remember(WrittenGoal(action.goal, node.host.boot_id, pending_shape(pending)))


def _is_empty(region: Region) -> bool:
    """Without labels, the kernel shows one raw namespace that can't be removed; the planner has judged its contents."""
    if not region.enabled:
        return False
    if region.labels == "present":
        return not region.namespaces and region.size - region.available < region.align
    return all(namespace.mode == "raw" for namespace in region.namespaces)


def _forget_regions(socket: Socket) -> None:
    """Otherwise they would count as missing after the reboot."""
    record = state.read_record()
    keys = {region.key for region in socket.kernel_regions}
    kept = tuple(known for known in record.regions if known.socket != socket.number and known.key not in keys)
    if kept != record.regions:
        state.write_record(record._replace(regions=kept))


def _release_regions(socket: Socket) -> None:
    """A goal doesn't erase the media. A region that somebody has used since the reboot is theirs, though."""
    record = state.read_record()
    extents = (Released(region.key, 0, region.size) for region in socket.kernel_regions if _is_empty(region))
    new = tuple(extent for extent in extents if extent not in record.released)
    if new:
        state.write_record(record._replace(released=(*record.released, *new)))


HANDLERS: Mapping[type, Callable[[Any, Node], None]] = {WriteGoal: _write, KeepGoal: _keep, SettleGoal: _settle}
