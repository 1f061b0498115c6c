"""What other operations see of an unfinished repair, and of a filesystem that it has not found sound."""

from __future__ import annotations

from contextlib import suppress
from typing import Iterator

from ...adapters.boot import held_mounts
from ...adapters.mounts import fstab, search_mounts
from ...base.errors import NodeError
from ...base.files import BOOT_ID, read_attribute
from ...matching.targets import lasting_name
from ...model.damage import REPAIR_COMMANDS, Notes, Unchecked, bad_spans, namespace_with, volume_at
from ...model.identity import lasting_id
from ...model.node import Namespace, Node
from ...model.refusal import Refusal
from ...model.unfinished import Unfinished
from .notes import NOTES

_INTERRUPTED = Refusal(
    "repair-unfinished",
    "repair.yml has begun to work on this node, and has not finished. A namespace may be unmounted, disabled or in "
    "raw mode, with its data still in place.",
    "Run repair.yml again, which restores it first. It needs no consent for that. If that fails, reboot the node.",
)


def read(node: Node) -> Iterator[Unfinished]:
    try:
        notes = NOTES.read()
    except NodeError as error:
        # Not raised: the boot must still assemble its regions, and retire.yml removes the file.
        unreadable = Refusal("unknown", "It isn't known whether a repair has left a filesystem damaged.", str(error))
        yield Unfinished("repair", unreadable, frozenset({"destroy", "scratch", "mount", "interrupt"}))
        return
    # While a namespace is raw, not even its UUID can be seen. A reboot gives it its mode back.
    if any(work.boot_id == read_attribute(BOOT_ID) for work in notes.taken_down) or search_mounts.read():
        yield Unfinished("repair", _INTERRUPTED, frozenset({"start"}))
    for work in notes.unchecked:
        namespace = namespace_with(work.identity, node)
        if namespace:
            ending = f"forget that {namespace.title} had a damaged filesystem"
            refusal = _why_held(work, namespace, node)
            yield Unfinished(
                "repair", refusal, frozenset({"mount", "scratch"}), namespace.dev, ending, outlasts_loss=True
            )


def _why_held(work: Unchecked, namespace: Namespace, node: Node) -> Refusal:
    volume = volume_at(work.start, namespace)
    device = volume.device if volume else namespace.title
    found = (
        f"Media errors may have destroyed filesystem metadata on {namespace.title} ({device}), and no check has passed "
        "since. So daxready doesn't mount it, and nor does the boot."
    )
    if namespace.enabled and bad_spans(node.region_of(namespace), namespace):
        consent = f"-e pmem_allow_clear_errors={lasting_name(namespace, node)}"
        remedy = f"Its media errors are not all cleared yet. Run repair.yml with {consent}."
        return Refusal("damaged-filesystem", found, remedy)
    if not namespace.enabled:
        first = f"Run `ndctl enable-namespace {namespace.dev}`."
    elif not volume:
        first = "Its partition is gone: write the partition table again."
    elif work.kind_on(volume) in REPAIR_COMMANDS:
        first = f"Run `{REPAIR_COMMANDS[work.kind_on(volume)]} {device}`, which may lose more files."
    else:
        first = (
            f"Activate the volumes on it without mounting them (for LVM, `vgchange -ay`), so that "
            f"{', '.join(work.held) or 'each filesystem'} can be checked. If one is damaged, run `xfs_repair` or "
            "`e2fsck -f` on it. Remove any fstab line whose device is gone for good."
        )
    mounted = volume and (volume.mounts or volume.mounts_above)
    unmount = f"Unmount {', '.join(mount.path for mount in mounted)}. " if mounted else ""
    return Refusal("damaged-filesystem", found, f"{unmount}{first} Then run repair.yml, which checks it.")


def give_up(work: Unfinished, node: Node) -> None:
    lost = {lasting_id(region, n) for region in node.regions for n in region.namespaces if n.dev == work.namespace}
    notes = NOTES.read()
    _release([each for each in notes.unchecked if each.identity in lost])
    NOTES.write(
        notes._replace(
            found=tuple(each for each in notes.found if each.identity not in lost),
            losses=tuple(loss for loss in notes.losses if loss.damage.identity not in lost),
            unchecked=tuple(each for each in notes.unchecked if each.identity not in lost),
        )
    )


def forget_everything() -> None:
    """For a node that is being erased: the notes name its files."""
    with suppress(NodeError):  # an unreadable file goes as well
        _release(list(NOTES.read().unchecked))
    NOTES.write(Notes())


def _release(works: list[Unchecked]) -> None:
    paths = [path for work in works for path in work.held]
    for path in paths:
        held_mounts.release(path)
    if paths:
        fstab.tell_systemd()
