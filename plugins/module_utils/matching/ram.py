"""Which namespaces are meant to be system RAM, and whether the next boot will bring them back."""

from __future__ import annotations

from typing import Iterator

from ..layout.declared import SYSTEM_RAM, Layout
from ..model.boot import RamWish, unit_name
from ..model.identity import lasting_id
from ..model.node import Namespace, Node, Region
from ..model.refusal import Refusal
from .binding import Binding
from .intent import applied_to

_RUN_SITE = "Run site.yml."


def wish_for(node: Node, region: Region, namespace: Namespace) -> RamWish | None:
    """A namespace that is disabled or raw doesn't show its info block. One with another info block was made again."""
    wish = node.boot.ram.of(lasting_id(region, namespace))
    return wish if wish and namespace.info_uuid in (None, wish.uuid) else None


def holds_pages(node: Node, region: Region, namespace: Namespace) -> bool:
    """Whether programs' pages may be on it, which its next owner must not see."""
    return namespace.system_ram or wish_for(node, region, namespace) is not None


def is_meant_as_ram(binding: Binding, namespace: Namespace, node: Node) -> bool:
    if binding.entry.mode:
        return binding.entry.mode == SYSTEM_RAM
    return namespace.mode == "devdax" and _last_movable(binding, namespace, node) is not None


def is_to_be_movable(binding: Binding, namespace: Namespace, node: Node) -> bool:
    if binding.entry.movable is not None:
        return binding.entry.movable
    return _last_movable(binding, namespace, node) is not False


def _last_movable(binding: Binding, namespace: Namespace, node: Node) -> bool | None:
    """None if daxready has not made it RAM. The wish serves where the record is lost, or wasn't written yet."""
    applied, wish = applied_to(binding, namespace, node), wish_for(node, binding.region, namespace)
    if applied and applied.movable is not None:
        return applied.movable
    return wish.movable if wish and wish.at_boot else None


def wanted_demotion(node: Node, layout: Layout) -> bool | None:
    """None leaves the kernel's setting to others."""
    is_ours = node.boot.ram.demotion
    if layout.teardown:
        return False if is_ours else None
    if layout.demotion is not None:
        return layout.demotion
    return True if is_ours else None


def boot_shortfalls(binding: Binding, namespace: Namespace, node: Node) -> Iterator[Refusal]:
    wish, movable = wish_for(node, binding.region, namespace), is_to_be_movable(binding, namespace, node)
    if not wish or not wish.at_boot:
        yield Refusal("ram-not-at-boot", f"Nothing makes {binding.name} system RAM at the next boot.", _RUN_SITE)
    elif "ram" not in node.boot.ready:
        found = f"{unit_name('ram')} is missing, changed or disabled, so {binding.name} is not RAM after a reboot."
        yield Refusal("ram-not-at-boot", found, _RUN_SITE)
    elif wish.movable != movable:
        found = (
            f"After the next boot {binding.name} will be {'' if wish.movable else 'not '}movable, which is not what "
            "the layout declares."
        )
        yield Refusal("ram-not-at-boot", found, _RUN_SITE)
