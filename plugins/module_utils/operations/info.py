"""A node's picture as the plain data that pmem_info returns."""

from __future__ import annotations

from typing import Any

from ..model.node import Module, Namespace, Node, Region
from ..regions.optane.model import Optane, OptaneModule, kernel_name, optane_of, pending_shape


def describe(node: Node) -> dict[str, Any]:
    optane = optane_of(node) or Optane()
    modules = _modules(node, optane)
    sockets = {item["socket"] for item in modules} | {region.socket for region in node.regions}
    return {
        "ipmctl_version": optane.version or None,
        "sockets": [_socket(node, optane, modules, number) for number in sorted(n for n in sockets if n is not None)],
        "modules": modules,
        "regions": [_region(region) for region in node.regions],
        "namespaces": [_namespace(region, namespace) for region in node.regions for namespace in region.namespaces],
        "mounts": [
            {
                "path": mount.path,
                "device": volume.device,
                "namespace": namespace.title,
                "filesystem": mount.filesystem,
                "options": list(mount.options),
                "dax": mount.dax,
            }
            for namespace in node.namespaces
            for volume in namespace.volumes
            for mount in volume.mounts
        ],
        "unknown": [*node.unknown, *optane.unknown],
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


def _modules(node: Node, optane: Optane) -> list[dict[str, Any]]:
    """Each module once, whether the kernel sees it, or ipmctl, or both."""
    by_dev = {module.dev: module for module in node.modules}
    pairs = [(by_dev.pop(kernel_name(node, managed) or "", None), managed) for managed in optane.modules]
    listed = [{**_kernel_module(node, module), **_managed_module(managed)} for module, managed in pairs]
    unmanaged = dict.fromkeys(("slot", "firmware", "size", "configuration", "sensors"))
    return listed + [{**unmanaged, **_kernel_module(node, module)} for module in by_dev.values()]


def _kernel_module(node: Node, module: Module | None) -> dict[str, Any]:
    if module is None:
        return {"dev": None}
    return {
        "dev": module.dev,
        "id": module.id or module.dev,
        "handle": module.handle,
        "socket": next((region.socket for region in node.regions if module.dev in region.modules), None),
        "health": module.health.state if module.health else None,
        "locked": module.locked,
    }


def _managed_module(module: OptaneModule) -> dict[str, Any]:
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


def _region(region: Region) -> dict[str, Any]:
    fields = ("dev", "socket", "numa_node", "size", "available", "align", "labels", "enabled", "persistence_domain")
    return {
        **{field: getattr(region, field) for field in fields},
        # As text: JSON readers round a number of 64 bits.
        "iset_id": f"{region.iset_id:#018x}" if region.iset_id else None,
        "modules": list(region.modules),
    }


def _namespace(region: Region, namespace: Namespace) -> dict[str, Any]:
    fields = ("dev", "name", "uuid", "mode", "size", "usable", "map", "align", "device", "enabled")
    return {**{field: getattr(namespace, field) for field in fields}, "region": region.dev, "socket": region.socket}
