"""At boot the kernel numbers a region's namespaces by address, so a change below one gives it another device name."""

from __future__ import annotations

from ..model.node import Namespace, Region
from .actions import Create, Destroy
from .draft import Draft


def check_renumbering(draft: Draft) -> None:
    """Safety rule 6, for somebody's line that says /dev/pmem0.1."""
    for region in draft.node.regions:
        for namespace in _renumbered(draft, region):
            devices = {namespace.device, *(volume.device for volume in namespace.volumes)}
            for need in draft.asker.boot_needs():
                if need.by_number and devices.intersection(need.devices):
                    found = f"The changes on {region.dev} can give {namespace.title} another number at the next boot."
                    remedy = "Name the device by UUID= there, and run again."
                    draft.refuse("needed-at-boot", f"{found} {need.what}.", remedy)


def _renumbered(draft: Draft, region: Region) -> list[Namespace]:
    """Those that stay, and have something removed below them, or free space there while something is created."""
    actions = [step.action for step in draft.steps]
    removed = [a.namespace for a in actions if isinstance(a, Destroy) and a.region.dev == region.dev]
    sizes = [a.size for a in actions if isinstance(a, Create) and a.region.dev == region.dev]
    found = []
    for namespace in region.namespaces:
        start = namespace.start or 0
        below = [other for other in region.namespaces if (other.start or 0) < start]
        free_below = start - sum(other.size for other in below)
        is_moved = any(other in removed for other in below) or any(size <= free_below for size in sizes)
        if is_moved and namespace.dev not in draft.removed:
            found.append(namespace)
    return found
