"""Decides how one filesystem is to be mounted, and whether its present mount can stay (safety rule 5)."""

from __future__ import annotations

from typing import Collection, NamedTuple, Sequence

from ...layout import boot_wait, recipe
from ...layout.mount_options import boot_problem, seconds_in
from ...matching.binding import Binding, lines_for, real_path
from ...matching.intent import Owner, applied_to, last_declared, mount_path, own_line
from ...matching.mountable import trial_for
from ...model import options
from ...model.identity import is_own_filesystem, lasting_id
from ...model.node import FstabLine, Mount, Namespace, Signature, Volume, asks_for_dax
from ...model.questions import TrialResult
from ...model.record import Applied
from ..draft import Draft
from .shortfalls import shortfalls


class Filesystem(NamedTuple):
    binding: Binding
    namespace: Namespace
    volume: Volume
    signature: Signature
    owner: Owner
    is_new: bool = False  # this plan makes it


class MountChoice(NamedTuple):
    filesystem: Filesystem
    line: FstabLine  # the line that will mount it
    old_line: FstabLine | None = None  # the line that daxready wrote earlier
    stays: Mount | None = None
    goes: Mount | None = None
    earlier: Applied | None = None

    @property
    def name(self) -> str:
        return self.filesystem.binding.name


class _Past(NamedTuple):
    """How the filesystem has been mounted, according to the node record, fstab and the mount table."""

    applied: Applied | None
    line: FstabLine | None
    live: Mount | None

    @property
    def extras(self) -> tuple[str, ...]:
        """The options beyond the recipe that daxready last applied."""
        if self.applied:
            return (*self.applied.adopted_options, *self.applied.mount_options)
        return recipe.extra_options(self.line.options) if self.line else ()


def choose_mount(draft: Draft, filesystem: Filesystem, declared_names: Collection[str]) -> MountChoice | None:
    """None if it is not to be mounted, or is refused."""
    binding, namespace, volume, signature, *_others = filesystem
    node = draft.node
    lines = lines_for(volume, node)
    renamed = (line for line in lines if line.owned_for and line.owned_for not in declared_names)
    old_line = own_line(binding, node) or next(renamed, None)
    path = mount_path(binding, namespace, volume, node)
    in_place = (mount for mount in volume.mounts if mount.root == "/" and mount.path == path)
    live = next(in_place, next(iter(volume.mounts), None))
    foreign = [line for line in lines if not line.owned_for]
    followed = next((line for line in foreign if real_path(line.path, node) == path), None)
    if followed:
        return _follow_foreign_line(draft, filesystem, followed._replace(path=path), live)
    if foreign and not old_line:
        found = f"Line {foreign[0].number} of /etc/fstab mounts {binding.name} at {foreign[0].path}, not at {path}."
        remedy = f"daxready only edits fstab lines that it wrote. Remove that line, or set mount: {foreign[0].path}."
        draft.refuse("foreign-fstab-line", found, remedy)
        return None
    if not signature.uuid:
        found = f"The {signature.type} filesystem on {binding.name} has no UUID, and daxready mounts by UUID."
        draft.refuse("no-uuid", found, "Mount it with an fstab line of your own, or set filesystem: none.")
        return None
    return _by_own_line(draft, filesystem, path, _Past(applied_to(binding, namespace, node, volume), old_line, live))


def _follow_foreign_line(
    draft: Draft, filesystem: Filesystem, line: FstabLine, live: Mount | None
) -> MountChoice | None:
    binding = filesystem.binding
    draft.warnings.extend(shortfalls(binding, filesystem.namespace, filesystem.volume, line))
    if not live and "noauto" in line.options:
        draft.warnings.append(
            f"{binding.name} is left unmounted, because line {line.number} of /etc/fstab says noauto."
        )
        return None
    return MountChoice(filesystem, line, stays=live)


def _by_own_line(draft: Draft, filesystem: Filesystem, path: str, past: _Past) -> MountChoice:
    binding, namespace, volume, signature, *_others = filesystem
    can_dax = signature.type in recipe.DAX_FILESYSTEMS and namespace.mode == "fsdax"
    dax = _wants_dax(draft, filesystem, past) if can_dax else None
    declared = _declared_options(draft, filesystem, past)
    adopted = _adopted_options(filesystem, past, declared)
    wait = draft.layout.boot_wait or boot_wait.by_default(draft.node)
    line_options = recipe.mount_options(signature.type, bool(dax), wait, (*adopted, *declared))
    line = FstabLine(0, f"UUID={signature.uuid}", path, signature.type, line_options, None, binding.name)
    identity = lasting_id(binding.region, namespace)
    draft.applied.append(Applied(binding.name, identity, signature.type, signature.uuid, path, dax, declared, adopted))
    draft.warnings.extend(shortfalls(binding, namespace, volume, line))
    _warn_of_repair(draft, line, past)
    _warn_of_shorter_wait(draft, line, past)

    choice = MountChoice(filesystem, line, past.line, earlier=past.applied)
    if not past.live or not _needs_remount(past.live, line, past):
        return choice._replace(stays=past.live)
    users = sorted({*volume.mount_users, *volume.users})
    if past.live.root != "/":  # it couldn't be put back
        users.append(f"a bind mount of its directory {past.live.root}")
    if not users:
        return choice._replace(goes=past.live)
    draft.warnings.append(
        f"{binding.name} stays mounted as it is at {past.live.path}, because it is in use by {', '.join(users)}. At "
        f"the next mount or boot, fstab mounts it at {path} with {','.join(line_options)}."
    )
    return choice._replace(stays=past.live)


def _wants_dax(draft: Draft, filesystem: Filesystem, past: _Past) -> bool:
    binding = filesystem.binding
    if binding.entry.dax is not None:
        return binding.entry.dax
    # Only `dax: false` turns DAX off.
    if (past.live and past.live.dax) or (past.line and asks_for_dax(past.line.options)):
        return True
    if past.applied and past.applied.dax is not None:
        return past.applied.dax
    earlier_entry = last_declared(binding, draft.node) if past.line else None
    if earlier_entry and earlier_entry.dax is not None:
        return earlier_entry.dax
    if filesystem.is_new or is_own_filesystem(filesystem.namespace, filesystem.volume):
        return True
    # A filesystem that somebody else made keeps the DAX setting that it was mounted with.
    return not past.live and not (past.line and past.line.device)


def _declared_options(draft: Draft, filesystem: Filesystem, past: _Past) -> tuple[str, ...]:
    binding, signature = filesystem.binding, filesystem.signature
    if binding.entry.mount_options is not None:
        return binding.entry.mount_options
    if past.applied:
        return _fitting(past.applied.mount_options, past.applied.filesystem, signature)
    if not past.line:
        return ()
    # Without a node record, only the fstab line shows the options, and it may have a typing error.
    inherited = _fitting((*_longer_wait(draft, past), *past.extras), past.line.filesystem, signature)
    in_effect = past.live.options if past.live else ()
    if try_options(draft, signature, inherited, in_effect).outcome == "rejected":
        return tuple(option for option in inherited if option in in_effect or not options.for_filesystem([option]))
    return inherited


def try_options(draft: Draft, signature: Signature, wanted: Sequence[str], known_good: Collection[str]) -> TrialResult:
    """Whether the kernel would take them, found out before anything is unmounted."""
    trial = trial_for(signature, wanted, known_good)
    return trial if isinstance(trial, TrialResult) else draft.asker.trial(trial)


def _adopted_options(filesystem: Filesystem, past: _Past, declared: tuple[str, ...]) -> tuple[str, ...]:
    """Those of a mount that somebody else made. They stay until a declared option, or an empty list, replaces them."""
    if filesystem.binding.entry.mount_options == ():
        return ()
    if past.applied:
        found = _fitting(past.applied.adopted_options, past.applied.filesystem, filesystem.signature)
    elif past.live and not past.line:
        found = _fitting(
            recipe.extra_options(options.chosen(past.live.options)), past.live.filesystem, filesystem.signature
        )
        if is_own_filesystem(filesystem.namespace, filesystem.volume):
            found = tuple(option for option in found if option != "ro")  # the kernel sets it after an error
    else:
        found = ()
    return tuple(option for option in found if not any(options.overrides(other, option) for other in declared))


def _fitting(inherited: tuple[str, ...], made_for: str, signature: Signature) -> tuple[str, ...]:
    """Without what endangers the boot, or belongs to another type of filesystem."""
    foreign = () if made_for == signature.type else options.for_filesystem(inherited)
    return tuple(option for option in inherited if option not in foreign and not boot_problem(option))


def _warn_of_repair(draft: Draft, line: FstabLine, past: _Past) -> None:
    accounted_for = (*line.options, *past.extras) if past.applied else line.options
    dropped = [o for o in recipe.extra_options(past.line.options if past.line else ()) if o not in accounted_for]
    if dropped and past.line:
        draft.warnings.append(
            f"Line {past.line.number} of /etc/fstab is managed by daxready, which removes {', '.join(dropped)} from "
            f"it. To give {line.owned_for} extra options, set mount_options in its entry."
        )


def _longer_wait(draft: Draft, past: _Past) -> tuple[str, ...]:
    """The old line's option, if it makes the boot wait longer than the default that would replace it."""
    option = recipe.wait_option(past.line.options) if past.line else None
    if not option or draft.layout.boot_wait or boot_problem(option):
        return ()
    seconds = seconds_in(options.value_of(recipe.WAIT, [option]) or "") or 0
    return (option,) if seconds > boot_wait.by_default(draft.node) else ()


def _warn_of_shorter_wait(draft: Draft, line: FstabLine, past: _Past) -> None:
    longer, new = _longer_wait(draft, past), recipe.wait_option(line.options)
    if longer and new:
        draft.warnings.append(
            f"The fstab line of {line.owned_for} gets {new} instead of {longer[0]}. "
            "To keep the longer wait for the memory at boot, set pmem_boot_wait."
        )


def _needs_remount(live: Mount, line: FstabLine, past: _Past) -> bool:
    """Repairing an fstab line needs no remount. Nor does changing an option that only systemd reads."""
    # Where the kernel turned DAX off, mounting again would only end the same way.
    dax_differs = live.dax != asks_for_dax(line.options) and "dax=never" not in live.options
    if live.path != line.path or dax_differs:
        return True
    wanted = set(options.for_kernel(recipe.extra_options(line.options)))
    if any(flag in wanted and flag not in live.options for flag in options.VISIBLE_FLAGS):
        return True
    if not past.applied and not past.line:
        return False
    before = set(options.for_kernel(past.extras))
    drifted = set(options.for_kernel(recipe.extra_options(past.line.options))) if past.line else set()
    in_effect = set(options.chosen(live.options))
    return bool(wanted - before - set(live.options) or before - wanted or (drifted - wanted) & in_effect)
