"""What the validator asks of all the region back ends, so that it knows no vendor's hardware."""

from __future__ import annotations

from ..contracts.checks import Result
from ..contracts.module_reading import DeclaredRam, ModuleReading, RunningRegion
from ..layout.declared import Layout
from ..model.node import Health, Module, Node
from .backends import BACKENDS


def all_modules(node: Node) -> tuple[Module, ...]:
    """Also those that hold only RAM. ndctl doesn't list them, but they have health and firmware too."""
    return (*node.modules, *(module for backend in BACKENDS for module in backend.volatile_modules(node)))


def reading_of(module: Module, node: Node) -> ModuleReading:
    sockets = (region.socket for region in node.regions if module.dev in region.modules)
    reading = ModuleReading(
        module.health or Health("unknown"),
        module.locked,
        slot=module.slot,
        socket=next(sockets, None),
        kind=module.kind,
        firmware=module.firmware,
    )
    for backend in BACKENDS:
        reading = backend.complete_reading(reading, module, node)
    return reading


def name_of(module: Module, node: Node) -> str:
    return reading_of(module, node).name or module.id or module.dev


def modules_unseen_by_kernel(node: Node) -> list[tuple[Module, ModuleReading]]:
    """Their `dev` is empty."""
    return [lost for backend in BACKENDS for lost in backend.lost_modules(node)]


def unseen_by_kernel(node: Node) -> list[tuple[str, Result]]:
    """Findings that belong to none of the kernel's modules, each with its target."""
    return [finding for backend in BACKENDS for finding in backend.findings(node)]


def interleave(node: Node, layout: Layout | None) -> list[tuple[str, list[Result]]]:
    """Each socket whose regions a back end makes, with a pass or with all that costs it bandwidth."""
    return [socket for backend in BACKENDS for socket in backend.interleave(node, layout or Layout())]


def region_shortfalls(node: Node, layout: Layout) -> list[tuple[str, Result]]:
    """Where the regions differ from the declared ones."""
    return [shortfall for backend in BACKENDS for shortfall in backend.shortfalls(node, layout)]


def why_no_regions(node: Node) -> Result | None:
    return next((result for backend in BACKENDS for result in backend.without_regions(node)), None)


def running_regions(node: Node) -> list[RunningRegion]:
    return [region for backend in BACKENDS for region in backend.running_regions(node)]


def declared_ram(node: Node, layout: Layout) -> list[DeclaredRam]:
    return [ram for backend in BACKENDS for ram in backend.declared_ram(node, layout)]


def tool_versions(node: Node) -> dict[str, str | None]:
    return {tool: version for backend in BACKENDS for tool, version in backend.tool_versions(node).items()}
