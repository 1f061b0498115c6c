"""Plans the way back after a clearing, however it ended: modes, then checks, then mounts. Each reveals the next."""

from __future__ import annotations

from typing import Iterator, Mapping, Sequence

from ...model.damage import REPAIR_COMMANDS, BootMount, Notes, TakenDown, Unchecked, namespace_with, volume_at
from ...model.node import Namespace, Node, Region, Signature, Volume
from .actions import Check, Hold, MountAgain, RestoreMode

STACKS = ("LVM2_member", "linux_raid_member", "crypto_LUKS")  # blkid's names for what has other volumes on it


def modes(node: Node, notes: Notes) -> Iterator[RestoreMode]:
    for work in notes.taken_down:
        for region in node.regions if work.boot_id == node.host.boot_id else ():
            for namespace in region.namespaces:
                if _may_be(work, region, namespace) and not _is_being_replaced(node, namespace):
                    yield RestoreMode(namespace, not namespace.enabled or namespace.mode == "raw" != work.mode)


def _may_be(work: TakenDown, region: Region, namespace: Namespace) -> bool:
    """Without a label, a namespace shows no UUID while it is raw. Enabling the wrong one would change no byte."""
    if namespace.uuid:
        return namespace.uuid == work.identity
    return work.region in (region.key, "")


def _is_being_replaced(node: Node, namespace: Namespace) -> bool:
    """Release 1.1.0 let site.yml begin that after a killed repair."""
    begun = (work for work in node.unfinished if work.operation == "provision" and work.namespace == namespace.dev)
    return any("interrupt" in work.forbids for work in begun)


def checks(
    node: Node, notes: Notes, at_boot: Sequence[BootMount], signatures: Mapping[str, Signature | None]
) -> Iterator[Hold | Check]:
    """`signatures` has those of the devices that are stacked on the volumes."""
    for work in notes.unchecked:
        namespace = namespace_with(work.identity, node)
        volume = namespace and volume_at(work.start, namespace)
        if not namespace or not volume:
            continue
        on_it = mounts_at_boot(volume, at_boot)
        held = {**work.held, **{mount.line.path: mount.source for mount in on_it}}
        if held != work.held:
            work = work._replace(held=held)
            yield Hold(volume.device, work)
        filesystems = _filesystems(work, volume, on_it, signatures)
        if filesystems is not None and not (volume.mounts or volume.mounts_above):
            yield Check(namespace.title, work, filesystems)


def _filesystems(
    work: Unchecked, volume: Volume, on_it: Sequence[BootMount], signatures: Mapping[str, Signature | None]
) -> tuple[tuple[str, str], ...] | None:
    """None while some can't be seen."""
    kind = work.kind_on(volume)
    if not volume.readable:
        return None
    if kind in REPAIR_COMMANDS:
        return ((kind, volume.device),)
    if kind not in STACKS and not volume.devices_above:
        return ()  # it holds nothing that daxready can check
    if not volume.devices_above or not all(mount.line.device for mount in on_it):
        return None
    # One that has lost its superblock is known only by its fstab line.
    kinds = {mount.line.device: mount.line.filesystem for mount in on_it}
    kinds.update({device: found.type for device, found in signatures.items() if found})
    return tuple((kinds[device], device) for device in volume.devices_above if kinds.get(device) in REPAIR_COMMANDS)


def mounts_at_boot(volume: Volume, at_boot: Sequence[BootMount]) -> list[BootMount]:
    """An inactive stack or a bad superblock hides what is there. It may be anything that the boot can't find now."""
    is_stack = bool(volume.signature and volume.signature.type in STACKS)

    def is_on_it(mount: BootMount) -> bool:
        line = mount.line
        if line.device:
            return line.device in (volume.device, *volume.devices_above)
        may_be_hidden = not volume.readable or (is_stack and not line.owned_for)
        return may_be_hidden and "noauto" not in line.options and line.filesystem in (*REPAIR_COMMANDS, "auto")

    return list(filter(is_on_it, at_boot))


def mounts(node: Node, notes: Notes) -> Iterator[MountAgain]:
    held = {(work.identity, work.start) for work in notes.unchecked}
    taken = {mount.path for mount in node.mounts if mount.filesystem != "autofs"}
    for work in notes.taken_down:
        namespace = namespace_with(work.identity, node)
        if not namespace or work.boot_id != node.host.boot_id or _is_being_replaced(node, namespace):
            continue
        for mount in work.mounts:
            if (work.identity, mount.start) not in held and mount.path not in taken:
                taken.add(mount.path)
                volume = volume_at(mount.start, namespace)
                yield MountAgain(namespace, volume.device if volume else "", mount)
