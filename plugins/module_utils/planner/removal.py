"""Plans the removal of a namespace, under safety rule 1."""

from __future__ import annotations

from ..matching.binding import Binding, lines_for
from ..model.contents import contents_of, is_blank, users_of
from ..model.node import Namespace, Region
from .actions import Destroy, SetFstabLine, SetRule, Unmount
from .draft import Draft, how_to_consent


def remove(
    draft: Draft,
    region: Region,
    namespace: Namespace,
    why: str,
    *,
    wanted: Binding | None = None,
    stage: str = "namespaces",
    otherwise: str = "",
    if_blank: bool = False,
) -> None:
    """Adds the steps, or the refusal. Either way, planning goes on as if the namespace were gone."""
    draft.removed.add(namespace.dev)
    name = wanted.name if wanted else namespace.title
    needs_consent = not (if_blank and is_blank(namespace))
    consent = draft.use_consent(region, namespace, wanted)
    if needs_consent and not consent:
        remedy = f"To destroy it, {how_to_consent(region, namespace, wanted)}. {otherwise}".strip()
        draft.refuse("needs-consent", f"{name} {why}, and holds {contents_of(namespace)}.", remedy)
    elif refuse_if_in_use(draft, name, namespace):
        draft.add(stage, *(Unmount(mount.path) for mount in namespace.mounts))
        drop_traces(draft, stage, name, namespace)
        draft.add(stage, Destroy(region, namespace, name, draft.layout.wipe, consent))


def refuse_if_in_use(draft: Draft, name: str, namespace: Namespace) -> bool:
    """Refuses, whatever the consent, while something uses the namespace or would miss it at boot."""
    users = users_of(namespace)
    if users:
        ram = " (`daxctl reconfigure-device --mode=devdax` takes it back)" if namespace.system_ram else ""
        found = f"{name} is in use by {', '.join(users)}{ram}."
        draft.refuse("in-use", found, "Nothing in use is forced: stop its users, and run again.")
    foreign = [line for volume in namespace.volumes for line in lines_for(volume, draft.node) if not line.owned_for]
    for line in foreign:
        found = f"Line {line.number} of /etc/fstab mounts {name} at {line.path}, and would be left leading nowhere."
        draft.refuse(
            "foreign-fstab-line", found, "daxready doesn't edit other people's lines: remove it, and run again."
        )
    return not users and not foreign


def drop_traces(draft: Draft, stage: str, name: str, namespace: Namespace | None) -> None:
    """Removes the fstab lines and udev rules that daxready wrote for a name, or for the namespace under another."""
    devices = {volume.device for volume in namespace.volumes} if namespace else set()
    uuids = {namespace.info_uuid, namespace.label_uuid} if namespace else set()
    node = draft.node
    lines = [
        ln for ln in node.fstab if ln.owned_for and (ln.device in devices or (ln.owned_for == name and not ln.device))
    ]
    rules = [rule for rule in node.rules if rule.uuid in uuids or (rule.name == name and name not in node.links)]
    draft.add(stage, *(SetFstabLine(line.owned_for or name, None, line.path) for line in lines))
    draft.add(stage, *(SetRule(rule.name, None, None) for rule in rules))
    draft.node = node._replace(
        fstab=tuple(line for line in node.fstab if line not in lines),
        rules=tuple(rule for rule in node.rules if rule not in rules),
    )
