"""What the region back ends know of modules and regions. The validator asks here, and so knows no vendor's tool."""

from __future__ import annotations

from ..contracts.checks import Result
from ..contracts.health import ModuleReading
from ..layout.declared import Layout
from ..model.node import Health, Module, Node
from .cxl import health as cxl
from .optane import health as optane


def reading_of(module: Module, node: Node) -> ModuleReading:
    sockets = (region.socket for region in node.regions if module.dev in region.modules)
    from_kernel = ModuleReading(
        module.health or Health("unknown"),
        module.locked,
        slot=module.slot,
        socket=next(sockets, None),
        kind=module.kind,
        firmware=module.firmware,
    )
    return cxl.add_to(optane.add_to(from_kernel, module, node), module, node)


def modules_unseen_by_kernel(node: Node) -> list[tuple[Module, ModuleReading]]:
    """Their `dev` is empty."""
    return list(optane.modules_unseen_by_kernel(node))


def unseen_by_kernel(node: Node) -> list[tuple[str, Result]]:
    """Findings that belong to none of the kernel's modules, each with its target."""
    return list(optane.unseen_by_kernel(node))


def interleave(node: Node, layout: Layout | None) -> list[tuple[str, list[Result]]]:
    """Each socket whose regions a back end makes, with a pass or with all that costs it bandwidth."""
    if not optane.has_optane(node):
        return []
    from .optane import judging  # only a node with such modules pays for compiling this

    return list(judging.interleave(node, layout or Layout()))


def region_shortfalls(node: Node, layout: Layout) -> list[tuple[str, Result]]:
    """The sockets whose regions differ from the declared mode or shares, and the CXL regions that fall short."""
    found = list(cxl.region_shortfalls(node, layout))
    if not optane.has_optane(node):
        return found
    from .optane import judging

    return [*judging.shortfalls(node, layout), *found]


def tool_versions(node: Node) -> dict[str, str | None]:
    return optane.tool_versions(node)
