"""The things that a repair can ask for, and their wording."""

from __future__ import annotations

from typing import NamedTuple

from ...base.units import format_size
from ...model.damage import Damage, Remount, TakenDown, Unchecked
from ...model.node import Namespace, Region
from ...model.paths import DAMAGE_NOTES, UNIT_DIRECTORY
from ...planner.effects import Effects, Loss

_DROP_INS = f"{UNIT_DIRECTORY}/daxready-unchecked.conf"  # stands for those in its subdirectories


class MountForSearch(NamedTuple):
    namespace: Namespace
    device: str

    def describe(self) -> str:
        return f"mount {self.device} read-only, to search it"

    def effects(self) -> Effects:
        return Effects(mounts=(self.namespace, self.device))


class TakeDown(NamedTuple):
    name: str
    note: TakenDown

    def describe(self) -> str:
        return f"note the mode and the mounts of {self.name}"

    def effects(self) -> Effects:
        return Effects(files=(DAMAGE_NOTES,))


class Hold(NamedTuple):
    device: str
    note: Unchecked

    def describe(self) -> str:
        return f"keep the filesystem on {self.device} from being mounted until its check passes"

    def effects(self) -> Effects:
        return Effects(files=(DAMAGE_NOTES, _DROP_INS))


class Clear(NamedTuple):
    region: Region
    namespace: Namespace
    damage: Damage  # as recorded, without what is no longer bad

    def describe(self) -> str:
        size = format_size(sum(span.length for span in self.damage.spans))
        paths = " and ".join(mount.path for mount in self.namespace.mounts)
        return f"clear {size} of media errors in {self.damage.name}" + (f", with {paths} unmounted" if paths else "")

    def effects(self) -> Effects:
        loss = Loss("clear-errors", self.region, self.namespace)
        return Effects((self.region,), (DAMAGE_NOTES,), destroys=(loss,), interrupts=self.namespace)


class RestoreMode(NamedTuple):
    namespace: Namespace
    is_hidden: bool  # it is disabled, or shows as raw; otherwise it may only be set to come up raw next time

    def describe(self) -> str:
        return f"enable {self.namespace.title} in its own mode"

    def effects(self) -> Effects:
        return Effects(interrupts=self.namespace if self.is_hidden else None, reveals=True)


class Check(NamedTuple):
    """Ends the hold if they are all sound."""

    name: str
    note: Unchecked
    filesystems: tuple[tuple[str, str], ...]  # the type and the device of each

    def describe(self) -> str:
        return f"check the filesystem on {self.name} without changing it, and allow it to be mounted if it is sound"

    def effects(self) -> Effects:
        return Effects(files=(DAMAGE_NOTES,), reveals=True)


class MountAgain(NamedTuple):
    namespace: Namespace
    device: str
    mount: Remount

    def describe(self) -> str:
        return f"mount {self.namespace.title} at {self.mount.path} again"

    def effects(self) -> Effects:
        return Effects(mounts=(self.namespace, self.device))
