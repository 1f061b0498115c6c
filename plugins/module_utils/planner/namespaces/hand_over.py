"""Plans the zeroing of a new namespace that an application gets without a filesystem (safety rule 9)."""

from __future__ import annotations

from ...layout.namespace_keys import SYSTEM_RAM, Entry
from ...matching import ram
from ...matching.binding import Binding
from ...model.contents import contents_of, is_noise
from ...model.node import Namespace
from ..draft import Draft
from ..permits import claims
from .actions import Enable, HandOver
from .removal import obstacles_to_loss, unmounts_of


def is_for_application(entry: Entry) -> bool:
    return entry.mode == "devdax" or (entry.filesystem == "none" and entry.mode != SYSTEM_RAM)


def awaits_zeroing(draft: Draft, w: Binding, namespace: Namespace) -> bool:
    """Of one that has its name already, because an unfinished run made it for a filesystem or for RAM."""
    node = draft.node
    is_new = namespace.uuid in node.record.unzeroed and not w.entry.uuid
    is_taken = claims.is_spoken_for(node, w.region, namespace, None) or ram.holds_pages(node, w.region, namespace)
    is_handed_over = is_for_application(w.entry) or (
        namespace.mode == "devdax" and not ram.is_meant_as_ram(w, namespace, node)
    )
    return is_new and is_handed_over and not is_taken


def is_being_zeroed(draft: Draft, namespace: Namespace) -> bool:
    """A devdax shows as raw meanwhile."""
    record = draft.node.record
    is_begun = namespace.uuid in (*record.created, *record.unzeroed) and namespace.uuid in record.formatting
    return is_begun and namespace.enabled and namespace.mode == "raw"


def plan_hand_over(draft: Draft, w: Binding, namespace: Namespace) -> Binding:
    """Returns the binding with the namespace as it is expected to be."""
    permit = draft.permits.to_hand_over(w.region, namespace, w)
    if permit:
        draft.refusals.extend(obstacles_to_loss(draft, w.name, namespace))
        draft.add("namespaces", *unmounts_of(w.name, namespace), HandOver(w.region, namespace, w.name, permit))
    elif namespace.mode == "raw" or namespace.lacks_driver:
        draft.add("namespaces", Enable(namespace, is_half_made=True))
        return w._replace(namespace=namespace._replace(enabled=False))
    else:
        _refuse(draft, w, namespace)
    mode = "devdax" if namespace.mode == "raw" else namespace.mode
    return w._replace(namespace=namespace._replace(name=w.name, mode=mode, lacks_driver=False, planned=True))


def _refuse(draft: Draft, w: Binding, namespace: Namespace) -> None:
    if namespace.users:
        draft.refusals.extend(obstacles_to_loss(draft, w.name, namespace))
        return
    held = contents_of(namespace) if namespace.volumes else "bytes that aren't zero, or can't be read"
    found = (
        f"{w.name} is new, so daxready zeroes it before an application gets it. But it holds {held}. That may be old "
        "data from that part of the region, or somebody may have written to it after an interrupted run."
    )
    if any(map(is_noise, namespace.volumes)):
        found += " It looks like random data, which is what Optane DIMMs hold after Memory Mode or an erase."
    remedy = (
        f"To give the data to the application, declare it with name: {w.name} and uuid: {namespace.uuid}. "
        f"To zero it, {draft.permits.how_to_consent(w.region, namespace, w)}."
    )
    draft.refuse("foreign-data", found, remedy)
