"""Plans the way back from system RAM: no boot may bring it back, then it goes offline, and only then is it zeroed."""

from __future__ import annotations

from typing import NamedTuple

from ...matching import ram
from ...matching.binding import Binding
from ...model.node import Namespace, Region
from ..draft import Draft
from ..mounts.mount_actions import SetRule
from ..namespaces.actions import Destroy
from ..namespaces.removal import obstacles_to_loss
from ..plan import Stage
from .ram_actions import LeaveRam, ZeroPages


class Leaver(NamedTuple):
    stage: Stage
    region: Region
    namespace: Namespace
    name: str


def is_going_back(draft: Draft, w: Binding, namespace: Namespace) -> bool:
    """Of a devdax that isn't meant as RAM. With no mode declared, RAM that somebody else set up is left alone."""
    is_others = namespace.system_ram and w.entry.mode != "devdax" and not ram.wish_for(draft.node, w.region, namespace)
    return ram.holds_pages(draft.node, w.region, namespace) and not is_others


def plan_going_back(draft: Draft, w: Binding, namespace: Namespace) -> None:
    permit = draft.permits.by_consent(w.region, namespace, w)
    if not permit:
        state = "is" if namespace.system_ram else "has been"
        found = f"{w.name} {state} system RAM, so it is zeroed before a program may use it as a devdax."
        consent = draft.permits.how_to_consent(w.region, namespace, w)
        draft.refuse("needs-consent", found, f"To allow that, {consent}. To keep it as RAM, set mode: system-ram.")
        return
    draft.refusals.extend(obstacles_to_loss(draft, w.name, namespace))
    draft.add("namespaces", ZeroPages(w.region, namespace, w.name, permit))


def leavers_in_plan(draft: Draft) -> list[Leaver]:
    return [
        Leaver(step.stage, step.action.region, step.action.namespace, step.action.name)
        for step in draft.steps
        if isinstance(step.action, (Destroy, ZeroPages))
        if ram.holds_pages(draft.node, step.action.region, step.action.namespace)
    ]


def drop_link(draft: Draft, stage: Stage, namespace: Namespace) -> None:
    """After a reboot it may be a devdax again, and a udev rule would open its old pages to the rule's owner."""
    rules = [rule for rule in draft.node.rules if rule.uuid in (namespace.info_uuid, namespace.label_uuid)]
    draft.add(stage, *(SetRule(rule.name, None, namespace.device) for rule in rules))
    draft.node = draft.node._replace(rules=tuple(rule for rule in draft.node.rules if rule not in rules))


def plan_offline(draft: Draft, leaver: Leaver) -> None:
    namespace = leaver.namespace
    drop_link(draft, leaver.stage, namespace)
    if not namespace.system_ram:
        return
    if draft.node.memory.claimed_by_daxctl & {namespace.label_uuid, namespace.info_uuid}:
        found = f"A file in /etc/daxctl.conf.d makes {leaver.name} system RAM at every boot."
        remedy = "daxready only edits configuration that it wrote. Remove that section, and run again."
        draft.refuse("needed-at-boot", found, remedy)
    device = draft.node.memory.device(namespace.device)
    draft.add(leaver.stage, LeaveRam(namespace, leaver.name, not (device and device.blocks_in_other_zone(True))))
