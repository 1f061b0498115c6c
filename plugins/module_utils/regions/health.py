"""What the region back ends know of the modules' health. The validator asks here, and so knows no vendor's tool."""

from __future__ import annotations

from ..contracts.checks import Result
from ..contracts.health import ModuleReading
from ..model.node import Health, Module, Node
from .optane import health as optane


def reading_of(module: Module, node: Node) -> ModuleReading:
    from_kernel = ModuleReading(module.health or Health("unknown"), module.locked)
    return optane.add_to(from_kernel, module, node)


def unseen_by_kernel(node: Node) -> list[tuple[str, Result]]:
    """Findings that belong to none of the kernel's modules, each with its target."""
    return list(optane.unseen_by_kernel(node))


def tool_versions(node: Node) -> dict[str, str | None]:
    return optane.tool_versions(node)
