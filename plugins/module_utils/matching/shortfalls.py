"""How a namespace that exists falls short of each key that is declared for it."""

from __future__ import annotations

from typing import Iterator

from ..base.quoting import for_shell
from ..model import options
from ..model.node import Mount, MountPoint, Namespace, Node, Ownership, Volume
from ..model.paths import is_within
from ..model.refusal import Refusal
from . import drift, intent
from .binding import Binding, lines_for, real_path
from .intent import Owner
from .numbering import Numbering

PROVISION = "Run site.yml. If that would destroy data, it stops and asks for consent."
RUN_SITE = "Run site.yml."
REMOUNT = "Stop what uses it, and run site.yml."


def of_namespace(w: Binding, namespace: Namespace, numbering: Numbering) -> Iterator[Refusal]:
    yield from (Refusal("differs", f"{w.name} {how}.", PROVISION) for how in drift.differences(w, namespace))
    places = (
        ("sockets", w.entry.sockets, w.region.socket),
        ("regions", w.entry.regions, numbering.indexes[w.region.dev]),
    )
    for key, chosen, actual in places:
        if chosen and actual not in chosen:
            found = f"{w.name} is declared with {key}: {list(chosen)}, but is on {key[:-1]} {actual}."
            remedy = f"daxready never moves a namespace: correct {key}, or copy the data to a new namespace."
            yield Refusal("differs", found, remedy)


def of_device(w: Binding, namespace: Namespace, node: Node) -> Iterator[Refusal]:
    """Of a namespace whose contents are an application's."""
    if namespace.system_ram:
        device = (namespace.device or "").rpartition("/")[2]
        remedy = (
            f"Run `daxctl reconfigure-device --mode=devdax --force {device}`. Its earlier contents are lost. "
            "With mode: devdax and consent, site.yml does that too, and also zeroes the old pages of programs."
        )
        yield Refusal("system-ram", f"{w.name} is in use as system RAM, so no program can open it.", remedy)
        return
    if namespace.device and not namespace.ownership and not namespace.lacks_driver:
        remedy = "Reboot the node, so that the kernel creates the device file again."
        yield Refusal("link-missing", f"The device file of {w.name}, {namespace.device}, has been deleted.", remedy)
    declared, unknown_accounts = intent.declared_owner(w.entry, node)
    yield from unknown_accounts
    if not namespace.uuid:  # no udev rule can name it
        if not declared.holds_for(namespace.ownership):
            found = f"{w.name} has no UUID, so daxready can't give its device an owner."
            yield Refusal("differs", found, "Leave out owner, group and permissions, and set them in a udev rule.")
        return
    owner = intent.device_owner(declared, w, namespace, node)
    rule = next((r for r in node.rules if (r.name, r.uuid) == (w.name, namespace.listed_uuid)), None)
    if node.links.get(w.name) != namespace.device:
        yield Refusal("link-missing", f"/dev/daxready/{w.name} is not a link to the device of {w.name}.", RUN_SITE)
    elif not rule:
        yield Refusal("link-missing", f"No udev rule makes /dev/daxready/{w.name} at the next boot.", RUN_SITE)
    elif not owner.holds_for(Owner(rule.uid, rule.gid, rule.permissions)):
        found = f"The udev rule of {w.name} gives it another owner or other permissions at the next boot."
        yield Refusal("differs", found, RUN_SITE)
    yield from _of_owner(namespace.device or w.name, owner, namespace.ownership)


def of_filesystem(w: Binding, namespace: Namespace, volume: Volume | None, path: str, node: Node) -> Iterator[Refusal]:
    if not volume:
        yield Refusal("filesystem-missing", f"{w.name} has no filesystem that belongs at {path}.", PROVISION)
        return
    if volume.signature and w.entry.filesystem not in (None, volume.signature.type):
        yield Refusal("differs", f"{w.name} holds {volume.signature.type}, not {w.entry.filesystem}.", PROVISION)
    mount = next((mount for mount in volume.mounts if mount.path == path), None)
    if not mount:
        yield _not_mounted(w, volume, path, node)
        return
    if mount.root != "/" and mount.filesystem != "btrfs":
        found = f"Only the directory {mount.root} of {w.name} is mounted at {path}."
        yield Refusal("not-mounted", found, f"Run `umount {for_shell(path)}`, and then site.yml.")
    yield from _of_options(w, namespace, volume, mount, node)
    owner, unknown_accounts = intent.declared_owner(w.entry, node)
    yield from unknown_accounts
    # The validator reports a mount that is hidden or doesn't answer. Its owner can't be seen then.
    if not any(
        is_within(path, later.path) for later in node.mounts[node.mounts.index(mount) + 1 :] if later.path != "/"
    ):
        yield from _of_owner(path, owner, node.mount_points.get(path, MountPoint(path)).ownership)


def _not_mounted(w: Binding, volume: Volume, path: str, node: Node) -> Refusal:
    elsewhere = f"; it is at {volume.mounts[0].path}" if volume.mounts else ""
    lines = [line for line in lines_for(volume, node) if real_path(line.path, node) == path]
    is_free = not volume.mounts and not any(mount.path == path for mount in node.mounts)
    remedy = RUN_SITE
    if lines and is_free and not lines[0].owned_for:
        remedy = f"Run `mount {for_shell(path)}`."
    return Refusal("not-mounted", f"{w.name} is not mounted at {path}{elsewhere}.", remedy)


def _of_options(w: Binding, namespace: Namespace, volume: Volume, mount: Mount, node: Node) -> Iterator[Refusal]:
    theirs = next((line for line in lines_for(volume, node) if not line.owned_for), None)
    remedy = REMOUNT
    if theirs:
        remedy = f"Correct line {theirs.number} of /etc/fstab, which daxready doesn't edit, and mount it again."
    if mount.dax and intent.dax_wish(w, namespace, volume, node) is False:
        yield Refusal("differs", f"{w.name} is mounted with dax, but dax: false is declared.", remedy)
    lacking = options.not_in_effect(intent.option_wishes(w, namespace, volume, node), mount.options)
    if lacking:
        yield Refusal("differs", f"{w.name} is mounted without {', '.join(lacking)}.", remedy)


def _of_owner(path: str, wanted: Owner, actual: Ownership | None) -> Iterator[Refusal]:
    if actual is None:
        return
    aspects = zip(("the owner", "the group", "the permissions"), ("d", "d", "04o"), wanted, actual)
    wrong = [
        f"{aspect} {found:{shape}}, not {declared:{shape}}"
        for aspect, shape, declared, found in aspects
        if declared not in (None, found)
    ]
    if wrong:
        yield Refusal("differs", f"{path} has {', and '.join(wrong)}.", RUN_SITE)
