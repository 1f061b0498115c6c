"""What ipmctl adds to the result of pmem_info. Pure."""

from __future__ import annotations

from typing import Any, Mapping

from ...model.node import Node
from .model import Optane, OptaneModule, kernel_name, optane_of, pending_shape


def info(node: Node, of_kernel: Mapping[str, Any]) -> dict[str, Any]:
    """Each module comes once, whether the kernel sees it, or ipmctl, or both."""
    optane = optane_of(node) or Optane()
    by_dev = {module["dev"]: module for module in of_kernel["modules"]}
    modules = [{**by_dev.pop(kernel_name(node, each), {"dev": None}), **_module(each)} for each in optane.modules]
    modules += by_dev.values()
    sockets = {module["socket"] for module in modules} | {region.socket for region in node.regions}
    return {
        "ipmctl_version": optane.version or None,
        "sockets": [_socket(node, optane, modules, number) for number in sorted(n for n in sockets if n is not None)],
        "modules": modules,
        "unknown": [*of_kernel["unknown"], *optane.unknown],
    }


def _socket(node: Node, optane: Optane, modules: list[dict[str, Any]], number: int) -> dict[str, Any]:
    regions = [region for region in node.regions if region.socket == number]
    pending = pending_shape(optane.pending_on(number))
    goal = {"memory_size": pending.memory, "appdirect_size": pending.appdirect, "regions": len(pending.interleave_sets)}
    memory_sizes = [module.memory_capacity for module in optane.modules_on(number)]
    return {
        "socket": number,
        "modules": [item["id"] for item in modules if item["socket"] == number],
        "regions": [region.dev for region in regions],
        "appdirect_size": sum(region.size for region in regions),
        "memory_size": None if None in memory_sizes else sum(size or 0 for size in memory_sizes),
        "pending_goal": goal if optane.pending_on(number) else None,
    }


def _module(module: OptaneModule) -> dict[str, Any]:
    return {
        "id": module.uid or module.id,
        "handle": module.handle,
        "socket": module.socket,
        "health": module.health,
        "locked": module.locked,
        "slot": module.locator,
        "firmware": module.firmware,
        "size": module.capacity,
        "configuration": module.configuration,
        "sensors": module.sensors._asdict() if module.sensors else None,
    }
