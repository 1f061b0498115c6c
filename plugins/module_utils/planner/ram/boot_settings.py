"""Plans what the next boot is to make system RAM: only what is RAM now, or out of sight, and is still declared."""

from __future__ import annotations

from typing import Mapping, Sequence

from ...layout import boot_wait, naming
from ...layout.declared import Layout
from ...layout.namespace_keys import SYSTEM_RAM
from ...matching import ram
from ...model.boot import ListedRam, RamSettings
from ...model.identity import lasting_id
from ..draft import Draft
from ..plan import Stage
from .actions import SetRamAtBoot
from .leaving import Leaver


def wait_of(draft: Draft) -> int:
    """It never shrinks by itself, as it would while a region is missing."""
    earlier = draft.node.boot.ready.get("ram", 0)
    return draft.layout.boot_wait or max(boot_wait.by_default(draft.node), earlier)


def before_changes(
    draft: Draft, declared: Mapping[str, ListedRam | None], leavers: Sequence[Leaver], some_are_away: bool
) -> RamSettings:
    """`declared` is by lasting_id. None stands for a namespace whose listing stays as it is, until a later step."""
    node = draft.node
    settings = RamSettings(demotion=bool(ram.wanted_demotion(node, draft.layout)))
    seen = {lasting_id(region, n): (region, n) for region in node.regions for n in region.namespaces}
    some_are_hidden = some_are_away or any(not n.enabled and not n.uuid for n in node.namespaces)
    for stored in node.boot.ram.namespaces:
        if stored.namespace in seen and ram.listed_for(node, *seen[stored.namespace]):
            stays = stored.namespace in declared
        elif stored.namespace not in seen and some_are_hidden:
            stays = _may_be_declared(stored.name, draft.layout)
        else:
            continue
        settings = settings.with_listed(stored if stays else stored._replace(at_boot=False))
    for listed in filter(None, declared.values()):
        settings = settings.with_listed(listed)
    for leaver in leavers:
        identity = lasting_id(leaver.region, leaver.namespace)
        noted = node.boot.ram.of(identity) or ListedRam(leaver.name, identity, leaver.namespace.info_uuid or "")
        uuid = leaver.namespace.info_uuid or noted.uuid
        settings = settings.with_listed(noted._replace(uuid=uuid, at_boot=False))
    planned = {*declared, *(lasting_id(leaver.region, leaver.namespace) for leaver in leavers)}
    left = [listed for listed in settings.namespaces if not listed.at_boot and listed.namespace not in planned]
    return settings._replace(breaks_seals=bool(left))


def _may_be_declared(name: str, layout: Layout) -> bool:
    entries = [entry for entry in layout.entries if entry.mode in (None, SYSTEM_RAM) and not entry.absent]
    return not layout.teardown and any(naming.could_give(entry, name) for entry in entries)


def plan_settings(draft: Draft, stage: Stage, settings: RamSettings) -> None:
    boot, wait = draft.node.boot, wait_of(draft)
    if settings.has_work:
        is_unit_right = boot.ready.get("ram") == wait and not boot.program_is_stale
    else:
        is_unit_right = "ram" not in boot.ready
    if settings != boot.ram or not is_unit_right:
        draft.add(stage, SetRamAtBoot(settings, wait))
