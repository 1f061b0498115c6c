"""What ipmctl knows that bears on erasing a DIMM. Pure."""

from __future__ import annotations

from ...model.erasure import Erasable
from ...model.node import Module, Node
from .model import ipmctl_module_for

_FROZEN = {"Frozen", "Exceeded"}  # unlike the kernel, ipmctl shows these for a module without a passphrase too


def complete(erasable: Erasable, module: Module, node: Node) -> Erasable:
    managed = ipmctl_module_for(node, module) if module.dev else None
    if managed:
        return erasable._replace(frozen=not _FROZEN.isdisjoint(managed.lock_state), memory_mode=managed.memory_capacity)
    return erasable._replace(memory_mode=None) if module.is_optane else erasable
