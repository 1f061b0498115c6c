"""Plans a namespace's way back from system RAM: no boot may bring it back, then it goes offline, then it is zeroed."""

from __future__ import annotations

from typing import NamedTuple

from ...matching import ram
from ...matching.binding import Binding
from ...model.identity import uuids_of
from ...model.node import Namespace, Region
from ..draft import Draft
from ..mounts.mount_actions import SetRule
from ..namespaces.actions import Destroy
from ..plan import Stage
from .actions import ZeroPages, leaving_ram
from .uses import dax_of


class Leaver(NamedTuple):
    stage: Stage
    region: Region
    namespace: Namespace
    name: str


def is_going_back(draft: Draft, w: Binding, namespace: Namespace) -> bool:
    """Of a devdax that isn't meant as RAM. With no mode declared, RAM that somebody else set up is left alone."""
    is_listed = ram.listed_for(draft.node, w.region, namespace) is not None
    is_others = namespace.system_ram and w.entry.mode != "devdax" and not is_listed
    is_adopted = w.entry.adopt and ram.can_be_adopted(draft.node, namespace)
    return ram.holds_pages(draft.node, w.region, namespace) and not is_others and not is_adopted


def leavers_in_plan(draft: Draft) -> list[Leaver]:
    return [
        Leaver(step.stage, loss.region, loss.namespace, step.action.name)
        for step in draft.steps
        if isinstance(step.action, (Destroy, ZeroPages))
        for loss in step.action.effects().destroys
        if loss.region and loss.namespace and ram.holds_pages(draft.node, loss.region, loss.namespace)
    ]


def dropping_links(draft: Draft, namespace: Namespace, name: str | None = None) -> tuple[SetRule, ...]:
    """After a reboot it may be a devdax again, and a udev rule would open its old pages to the rule's owner."""
    uuids = (namespace.info_uuid, namespace.label_uuid)
    rules = [rule for rule in draft.node.rules if rule.uuid in uuids or rule.name == name]
    draft.node = draft.node._replace(rules=tuple(rule for rule in draft.node.rules if rule not in rules))
    return tuple(SetRule(rule.name, None, namespace.device if rule.uuid in uuids else None) for rule in rules)


def plan_offline(draft: Draft, leaver: Leaver) -> None:
    namespace = leaver.namespace
    draft.add(leaver.stage, *dropping_links(draft, namespace))
    if namespace.system_ram and draft.node.memory.claimed_by_daxctl & uuids_of(namespace):
        found = f"A file in /etc/daxctl.conf.d makes {leaver.name} system RAM at every boot."
        remedy = "daxready only edits configuration that it wrote. Remove that section, and run again."
        draft.refuse("needed-at-boot", found, remedy)
    draft.add(leaver.stage, *leaving_ram(draft.node, dax_of(leaver.name, leaver.region, namespace)))
