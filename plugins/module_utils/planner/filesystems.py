"""Plans what each namespace holds: a filesystem to make or keep, or a link to a device that is the application's."""

from __future__ import annotations

from typing import Sequence

from ..base.units import format_size
from ..matching import drift, sizes
from ..matching.binding import Binding, paths_of
from ..model.contents import contents_of, describe_volume, is_blank
from ..model.identity import filesystem_uuid, is_own_filesystem
from ..model.node import DeviceRule, Namespace, Signature, Volume
from .actions import Format, SetFstabLine, SetRule, Unmount
from .draft import Draft, how_to_consent
from .mounts import Filesystem, Owner, plan_mounts
from .namespaces import is_shared
from .removal import refuse_if_in_use

STAGE = "filesystems"


def plan_filesystems(draft: Draft, wanted: Sequence[Binding]) -> None:
    to_mount = []
    for w in wanted:
        owner, namespace = _owner(draft, w), w.namespace
        if not namespace or not namespace.enabled:
            continue
        if drift.is_applications(w, namespace, draft.node):
            _give_to_application(draft, w, namespace)
            _plan_link(draft, w, namespace, owner)
            continue
        filesystem = _plan_contents(draft, w, namespace, owner, wanted)
        if filesystem:
            to_mount.append(filesystem)
            draft.add(STAGE, *(SetRule(r.name, None, namespace.device) for r in draft.node.rules if r.name == w.name))
    plan_mounts(draft, to_mount)


def _owner(draft: Draft, w: Binding) -> Owner:
    ids: list[int | None] = []
    for key, account, known in (
        ("owner", w.entry.owner, draft.node.users),
        ("group", w.entry.group, draft.node.groups),
    ):
        ids.append(known.get(account) if isinstance(account, str) else account)
        if account is not None and ids[-1] is None:
            found = f"{w.entry.name}: the {key} {account} doesn't exist on this node."
            draft.refuse("unknown-account", found, "Create it first, or write the number that it will have.")
    return Owner(ids[0], ids[1], w.entry.permissions)


def _plan_contents(
    draft: Draft, w: Binding, namespace: Namespace, owner: Owner, wanted: Sequence[Binding]
) -> Filesystem | None:
    kept = drift.kept_volume(w, namespace, draft.node)
    if kept and kept.signature and w.entry.filesystem in (None, kept.signature.type):
        return Filesystem(w, namespace, kept, kept.signature, owner)
    if not namespace.volumes or not all(volume.readable for volume in namespace.volumes):
        remedy = "See `dmesg` and `ndctl list --media-errors`; daxready doesn't write to what it can't read."
        draft.refuse("unreadable", f"{w.name} ({namespace.device or namespace.dev}) can't be read.", remedy)
        return None
    kind, whole = w.entry.filesystem or "xfs", namespace.volumes[0]
    if _is_fresh(draft, namespace):
        action = Format(namespace, w.name, kind)
    else:
        consent = draft.use_consent(w.region, namespace, w)
        if not consent:
            _refuse_contents(draft, w, namespace, kept)
        if not consent or is_shared(draft, w, wanted) or not refuse_if_in_use(draft, w.name, namespace):
            return None
        action = Format(namespace, w.name, kind, contents_of(namespace), consent)
    if namespace.mode == "raw" or whole.size < sizes.SMALLEST_FILESYSTEM[kind]:
        least = format_size(sizes.SMALLEST_FILESYSTEM[kind])
        found = (
            f"{w.name} is {namespace.mode} with {format_size(whole.size)}; {kind} needs fsdax or sector, and {least}."
        )
        draft.refuse("too-small", found, "Declare a mode and size that fit, or another filesystem.")
        return None
    if namespace.label_uuid is None and namespace.info_uuid is None:
        draft.use_consent(w.region, namespace, w)  # it may yet be needed, for old data that shows through
    draft.add(STAGE, *(Unmount(mount.path) for mount in namespace.mounts), action)
    signature = Signature(kind, filesystem_uuid(namespace.uuid or ""), is_filesystem=True)
    return Filesystem(w, namespace, whole._replace(mounts=(), mount_users=()), signature, owner)


def _is_fresh(draft: Draft, namespace: Namespace) -> bool:
    """Blank, or holding only what daxready's own interrupted mkfs wrote."""
    whole = namespace.volumes[0]
    if len(namespace.volumes) > 1 or namespace.users or namespace.mounts:
        return False
    if whole.signature:
        return whole.signature.unfinished and is_own_filesystem(namespace, whole)
    return is_blank(namespace) or namespace.uuid in draft.node.record.formatting


def _refuse_contents(draft: Draft, w: Binding, namespace: Namespace, kept: Volume | None) -> None:
    destroy = f"To format it and lose what it holds, {how_to_consent(w.region, namespace, w)}."
    filesystems = [volume for volume in namespace.volumes if volume.signature and volume.signature.is_filesystem]
    if kept and kept.signature:
        found = f"{w.name} holds {describe_volume(kept)}, and {w.entry.filesystem} is declared."
        draft.refuse("needs-consent", found, f"To keep it, write filesystem: {kept.signature.type}. {destroy}")
    elif namespace.users and not filesystems:
        refuse_if_in_use(draft, w.name, namespace)
    else:
        elsewhere = [path for volume in filesystems for path in paths_of(volume, draft.node)]
        keep = "filesystem: none"
        if len(filesystems) > 1:
            keep = "adopt: true, and the filesystem's UUID as uuid"
        elif filesystems:
            keep = f"mount: {elsewhere[0]}" if elsewhere else "adopt: true"
        found = f"{w.name} holds {contents_of(namespace)}, which daxready did not make for this namespace."
        draft.refuse("foreign-data", found, f"To keep it, write {keep}. {destroy}")


def _give_to_application(draft: Draft, w: Binding, namespace: Namespace) -> None:
    """Going from a filesystem that daxready mounts to none is a change of filesystem, and needs consent."""
    line = next((line for line in draft.node.fstab if line.owned_for == w.name), None)
    if not line:
        return
    if line.device in {volume.device for volume in namespace.volumes}:
        consent = draft.use_consent(w.region, namespace, w)
        if not consent:
            kept = next(volume for volume in namespace.volumes if volume.device == line.device)
            _refuse_contents(draft, w, namespace, kept)
        if not consent or not refuse_if_in_use(draft, w.name, namespace):
            return
        draft.add(STAGE, *(Unmount(mount.path) for mount in namespace.mounts))
        draft.add(STAGE, Format(namespace, w.name, "none", contents_of(namespace), consent))
    draft.add(STAGE, SetFstabLine(w.name, None, line.path))


def _plan_link(draft: Draft, w: Binding, namespace: Namespace, owner: Owner) -> None:
    uuid = namespace.info_uuid or namespace.label_uuid
    if namespace.system_ram or (namespace.device and not uuid):
        why = "is online as system RAM" if namespace.system_ram else "is raw and label-less, so it has no UUID"
        draft.warnings.append(f"{w.name} {why}; it gets no link in /dev/daxready.")
        return
    old = next((rule for rule in draft.node.rules if rule.name == w.name), None)
    standing = (old.uid, old.gid, old.permissions) if old else (None, None, None)
    uid, gid, permissions = (was if now is None else now for now, was in zip(owner, standing))
    rule = DeviceRule(w.name, "dax" if namespace.mode == "devdax" else "block", uuid or "", uid, gid, permissions)
    if rule != old or draft.node.links.get(w.name) != namespace.device or not owner.holds_for(namespace.ownership):
        draft.add(STAGE, SetRule(w.name, rule, namespace.device))
