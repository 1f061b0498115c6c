"""Plans fstab lines, mounts and the owner of each mount's root."""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple, Sequence

from ..layout.entries import duplicate
from ..layout.recipe import ALWAYS, AT_BOOT, DAX_FILESYSTEMS, extra_options
from ..layout.values import is_system_path
from ..matching.binding import Binding, lines_for, paths_of, real_path
from ..model.identity import is_own_filesystem
from ..model.node import FstabLine, Mount, MountPoint, Namespace, Ownership, Signature, Volume
from .actions import MountAt, SetFstabLine, SetOwner, Unmount
from .draft import Draft
from .shortfalls import shortfalls

STAGE = "filesystems"
_VISIBLE_FLAGS = ("ro", "nosuid", "nodev", "noexec")  # options that the mount table shows as they were given


class Owner(NamedTuple):
    uid: int | None
    gid: int | None
    permissions: int | None

    def holds_for(self, actual: Ownership | None) -> bool:
        return all(wanted in (None, found) for wanted, found in zip(self, actual or (None,) * 3))


class Filesystem(NamedTuple):
    wanted: Binding
    namespace: Namespace
    volume: Volume
    signature: Signature
    owner: Owner


class _Move(NamedTuple):
    filesystem: Filesystem
    line: FstabLine  # by which it is to be mounted
    old_line: FstabLine | None  # daxready's
    live: Mount | None  # the mount that stays
    unmount: Mount | None


def plan_mounts(draft: Draft, filesystems: Sequence[Filesystem]) -> None:
    """All unmounts come first and all mounts last, so that two namespaces can swap places."""
    moves = [move for move in (_decide(draft, filesystem) for filesystem in filesystems) if move]
    draft.add(STAGE, *(Unmount(move.unmount.path) for move in moves if move.unmount))
    _check_against_each_other(draft, moves)
    paths = {move.line.path for move in moves}
    for move in moves:
        name, line, old = move.filesystem.wanted.name, move.line, move.old_line
        rewritten = line.owned_for and (not old or _as_written(old) != _as_written(line))
        if rewritten or not move.live:
            _check_place(draft, move, moves)
        if rewritten:
            if old and old.owned_for and old.owned_for != name:
                draft.add(STAGE, SetFstabLine(old.owned_for, None))
            draft.add(STAGE, SetFstabLine(name, line, old.path if old and old.path not in paths else None))
    for move in moves:
        _mount_and_own(draft, move)


def _as_written(line: FstabLine) -> FstabLine:
    return line._replace(number=0, device=None)


def _decide(draft: Draft, filesystem: Filesystem) -> _Move | None:
    w, volume, node = filesystem.wanted, filesystem.volume, draft.node
    lines = lines_for(volume, node)
    old = next((line for line in node.fstab if line.owned_for == w.name), None)
    old = old or next((line for line in lines if line.owned_for), None)
    standing = [*([old.path] if old else []), *paths_of(volume, node), w.default_mount]
    path = real_path(w.mount or standing[0], node)
    whole_mounts = [mount for mount in volume.mounts if mount.root == "/"]
    live = next((mount for mount in whole_mounts if mount.path == path), next(iter(volume.mounts), None))
    foreign = [line for line in lines if not line.owned_for]
    if foreign:
        return _follow_foreign_line(draft, filesystem, foreign, path, live)
    if not filesystem.signature.uuid:
        found = f"The {filesystem.signature.type} filesystem on {w.name} has no UUID to mount it by."
        draft.refuse("no-uuid", found, "Mount it with an fstab line of your own, or write filesystem: none.")
        return None
    options = _options(filesystem, old, live)
    line = FstabLine(0, f"UUID={filesystem.signature.uuid}", path, filesystem.signature.type, options, None, w.name)
    draft.warnings.extend(shortfalls(filesystem.wanted, filesystem.namespace, volume, line))
    if not live or not _differs(live, line, old):
        return _Move(filesystem, line, old, live, None)
    if volume.mount_users:
        draft.warnings.append(
            f"{w.name} stays mounted as it is at {live.path}, because it is in use by {', '.join(volume.mount_users)}. "
            f"fstab has it at {path} with {','.join(options)} from the next mount or boot."
        )
        return _Move(filesystem, line, old, live, None)
    return _Move(filesystem, line, old, None, live)


def _follow_foreign_line(
    draft: Draft, filesystem: Filesystem, foreign: list[FstabLine], path: str, live: Mount | None
) -> _Move | None:
    w = filesystem.wanted
    line = next((line for line in foreign if real_path(line.path, draft.node) == path), None)
    if not line:
        found = f"Line {foreign[0].number} of /etc/fstab mounts {w.name} at {foreign[0].path}, not at {path}."
        remedy = f"daxready doesn't edit other people's lines: remove it, or write mount: {foreign[0].path}."
        draft.refuse("foreign-fstab-line", found, remedy)
        return None
    draft.warnings.extend(shortfalls(w, filesystem.namespace, filesystem.volume, line))
    if not live and "noauto" in line.options:
        draft.warnings.append(f"{w.name} is left unmounted, because line {line.number} of /etc/fstab says noauto.")
        return None
    return _Move(filesystem, line._replace(path=path), None, live, None)


def _options(filesystem: Filesystem, old: FstabLine | None, live: Mount | None) -> tuple[str, ...]:
    """What is left out stays as it is: in daxready's line, or else on the mount that is being adopted."""
    entry, namespace = filesystem.wanted.entry, filesystem.namespace
    standing_dax = True
    standing_extras: tuple[str, ...] = ()
    if old:
        standing_extras = extra_options(old)
        standing_dax = "dax" in old.options or not old.device
    elif live and not is_own_filesystem(namespace, filesystem.volume):
        standing_dax, standing_extras = live.dax, tuple(flag for flag in _VISIBLE_FLAGS if flag in live.options)
    knows_dax = filesystem.signature.type in DAX_FILESYSTEMS
    dax = knows_dax and namespace.mode == "fsdax" and (standing_dax if entry.dax is None else entry.dax)
    extras = standing_extras if entry.mount_options is None else entry.mount_options
    recipe = (*ALWAYS, *(["nodiscard"] if knows_dax else []), *(["dax"] if dax else []), *AT_BOOT)
    return tuple(dict.fromkeys((*recipe, *extras)))


def _differs(live: Mount, line: FstabLine, old: FstabLine | None) -> bool:
    # Where the kernel turned DAX off, mounting again would only end the same way.
    dax_differs = live.dax != ("dax" in line.options) and "dax=never" not in live.options
    lacks_flag = any(flag in line.options and flag not in live.options for flag in _VISIBLE_FLAGS)
    return live.path != line.path or dax_differs or lacks_flag or bool(old and old.options != line.options)


def _check_against_each_other(draft: Draft, moves: Sequence[_Move]) -> None:
    uses = Counter(move.line.path for move in moves)
    for path, count in uses.items():
        if count > 1:
            draft.refuse("duplicate-mount", f"On this node {duplicate('mount point', path, count)}", "")
    unmounted = {move.line.path for move in moves if not move.live}
    for inner in uses:
        for outer in (inner[: match.start()] for match in re.finditer("/", inner)):
            if outer in uses and {inner, outer} & unmounted:
                draft.refuse("nested-mounts", f"The mount point {inner} lies inside {outer}.", "Put them side by side.")


def _check_place(draft: Draft, move: _Move, moves: Sequence[_Move]) -> None:
    node, name, path = draft.node, move.filesystem.wanted.name, move.line.path
    actions = [step.action for step in draft.steps]
    vacated = any(isinstance(action, Unmount) and action.path == path for action in actions)
    # A refused removal has been reported once already.
    vacated |= any(mount.path == path for n in node.namespaces if n.dev in draft.removed for mount in n.mounts)
    rewritten = {action.name for action in actions if isinstance(action, SetFstabLine)}
    rewritten |= {
        owner for m in moves for owner in (m.filesystem.wanted.name, m.old_line and m.old_line.owned_for) if owner
    }
    leaving = {volume.device for n in node.namespaces if n.dev in draft.removed for volume in n.volumes}
    rivals = [line for line in node.fstab if real_path(line.path, node) == path and line.number != move.line.number]
    rivals = [line for line in rivals if line.owned_for not in rewritten and line.device not in leaving]
    occupant = next((mount for mount in node.mounts if mount.path == path), None)
    kind = node.mount_points.get(path, MountPoint(path)).kind
    elsewhere = "or declare another mount point."
    if rivals:
        owner = rivals[0].owned_for
        found = f"{name}: line {rivals[0].number} of /etc/fstab already mounts {owner or rivals[0].source} at {path}."
        remedy = f"Declare {owner} with state: absent or elsewhere, " if owner else "Remove that line, "
        draft.refuse("mount-point-taken", found, remedy + elsewhere)
    elif vacated or (move.live and move.live.path == path):
        return
    elif occupant:
        draft.refuse(
            "mount-point-taken", f"{name}: {occupant.source} is mounted at {path}.", f"Unmount it, {elsewhere}"
        )
    elif is_system_path(path) or kind == "obstructed":
        found = f"{name}: {path} is a system directory, or no directory at all."
        draft.refuse("bad-mount-point", found, "Declare another mount point.")
    elif kind == "occupied":
        found = f"{name}: {path} holds files, which a mount would hide."
        draft.refuse("mount-point-occupied", found, f"Move them away, {elsewhere}")


def _mount_and_own(draft: Draft, move: _Move) -> None:
    filesystem, line = move.filesystem, move.line
    if not move.live:
        major = re.match(r"\d+", draft.node.host.kernel)
        if filesystem.signature.reflink and "dax" in line.options and major and int(major[0]) < 6:
            found = f"The XFS on {filesystem.wanted.name} has reflink, which Linux before 6.0 won't mount with DAX."
            remedy = "Write dax: false, or use a newer kernel. For DAX here, copy the data off and make it again."
            draft.refuse("reflink", found, remedy)
        draft.add(STAGE, MountAt(filesystem.wanted.name, filesystem.volume.device, line))
    path = move.live.path if move.live else line.path
    actual = draft.node.mount_points.get(path, MountPoint(path)).ownership if move.live else None
    if not filesystem.owner.holds_for(actual):
        draft.add(STAGE, SetOwner(path, *filesystem.owner))
