"""Each boot numbers a region's namespaces anew, so adding or removing one can give another a new device name."""

from __future__ import annotations

from ...model.identity import index_at_boot
from ...model.node import Namespace, Region
from ..draft import Draft
from .actions import Create


def check_renumbering(draft: Draft) -> None:
    """Safety rule 6: refuses if the boot needs a device by a name such as /dev/pmem0.1, and that name could change."""
    for region in draft.node.regions:
        for namespace in _renumbered(draft, region):
            devices = {namespace.device, *(volume.device for volume in namespace.volumes)}
            for need in draft.asker.boot_needs():
                if need.by_number and devices.intersection(need.devices):
                    found = (
                        f"The changes on {region.dev} can give {namespace.title} another device name at the next boot."
                    )
                    remedy = "Change that configuration to name the device by UUID=, and run again."
                    draft.refuse("needed-at-boot", f"{found} {need.what}.", remedy)


def _renumbered(draft: Draft, region: Region) -> list[Namespace]:
    staying = [namespace for namespace in region.namespaces if namespace.dev not in draft.removed]
    actions = [step.action for step in draft.steps]
    sizes = [action.size for action in actions if isinstance(action, Create) and action.region.dev == region.dev]
    before, after = [namespace.start or 0 for namespace in region.namespaces], _starts_with(staying, sizes)
    return [
        namespace
        for namespace in staying
        if index_at_boot(region, namespace.start or 0, before) != index_at_boot(region, namespace.start or 0, after)
    ]


def _starts_with(staying: list[Namespace], sizes: list[int]) -> list[int]:
    """The kernel puts each new namespace into the first gap that holds it."""
    taken = [(namespace.start or 0, namespace.size) for namespace in staying]
    for size in sizes:
        place = 0
        for start, length in sorted(taken):
            if start - place >= size:
                break
            place = start + length
        taken.append((place, size))
    return [start for start, _length in taken]
