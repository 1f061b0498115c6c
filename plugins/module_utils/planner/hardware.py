"""States of the hardware in which a node must be left alone."""

from __future__ import annotations

from typing import Sequence

from ..base.units import format_size
from ..matching.numbering import describe_missing
from ..model.record import KnownRegion
from . import space
from .actions import Convert, Create, Destroy, Finish, Format, InitialiseLabels
from .draft import Draft


def check_visibility(draft: Draft) -> None:
    """Refuses while part of the memory can't be seen: it would look empty."""
    node = draft.node
    for reason in node.unknown:
        draft.refuse("unknown", f"The node can't be read: {reason}.", "Nothing is changed until it can.")
    locked = [module.dev for module in node.modules if module.locked]
    if locked:
        found = f"The modules {', '.join(locked)} are locked, so their namespaces can't be seen."
        draft.refuse("locked", found, "Unlock them (`ndctl load-keys`, then `ndctl enable-dimm all`), and run again.")
    disabled = [module.dev for module in node.modules if not module.enabled and not module.locked]
    if disabled:
        found = f"The modules {', '.join(disabled)} are disabled, so their namespaces can't be seen."
        draft.refuse("disabled", found, f"Run `ndctl enable-dimm {' '.join(disabled)}` and `ndctl enable-region all`.")
    for region in () if locked or disabled else node.regions:
        if region.key in node.record.formatting:
            continue  # daxready was interrupted while it labelled this one
        if not region.enabled:
            found = f"{region.dev} is disabled, so its namespaces can't be seen."
            draft.refuse("disabled", found, f"Run `ndctl enable-region {region.dev}`, and run again.")
        elif region.labels == "present" and space.unaccounted(region):
            found = (
                f"{format_size(space.unaccounted(region))} of {region.dev} is neither free nor in a visible namespace."
            )
            remedy = "Its labels may belong to modules that were moved or are missing: see `ndctl read-labels -j all`."
            draft.refuse("unaccounted", found, remedy)


def check_writable(draft: Draft) -> None:
    written: set[str] = set()
    for step in draft.steps:
        if isinstance(step.action, (Convert, Create, Destroy, Finish)):
            written.add(step.action.region.dev)
        elif isinstance(step.action, InitialiseLabels):
            written.update(region.dev for region in step.action.regions)
        elif isinstance(step.action, Format):
            written.update(r.dev for r in draft.node.regions if step.action.namespace in r.namespaces)
    for region in draft.node.regions:
        if region.read_only and region.dev in written:
            unarmed = [module.dev for module in draft.node.modules_of(region) if "failed_arm" in module.flags]
            cause = f", because {', '.join(unarmed)} can't guarantee persistence (not armed)" if unarmed else ""
            remedy = "Have the module seen to, or leave the region out with `regions` or `sockets`."
            draft.refuse("read-only", f"{region.dev} is read-only{cause}.", remedy)


def check_missing(draft: Draft, missing: Sequence[KnownRegion]) -> None:
    """Safety rule 4. What exists is still looked after."""
    changes = any(isinstance(s.action, (Convert, Create, InitialiseLabels)) for s in draft.steps)
    for region in missing:
        items = ", ".join(f'"{item}"' for item in consent_to_forget(region))
        remedy = f"Bring its modules back; if they are gone for good, add {items} to pmem_allow_destroy."
        if changes:
            draft.refuse("region-missing", f"{describe_missing(region)} Nothing is created meanwhile.", remedy)
        else:
            draft.warnings.append(f"{describe_missing(region)} {remedy}")


def consent_to_forget(region: KnownRegion) -> tuple[str, ...]:
    """Never `all`: standing consent must not turn a loose module into a fresh, empty namespace."""
    return region.names or (f"socket:{region.position if region.socket is None else region.socket}",)
