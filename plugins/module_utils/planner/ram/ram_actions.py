"""The things a plan can ask for about system RAM, and their wording."""

from __future__ import annotations

from typing import NamedTuple, Sequence

from ...base.units import format_size
from ...model.boot import RamWishes, unit_name
from ...model.node import Namespace, Node, Region
from ...model.paths import BOOT_WISHES, RECORD
from ..boot_jobs import files_of
from ..effects import Effects, Loss
from ..permits.consent import Permit
from ..plan import Step


class Blocks(NamedTuple):
    """The whole memory blocks in a dax device."""

    number: int
    block_size: int
    lost: int  # the bytes before the first, and after the last

    @property
    def size(self) -> int:
        return self.number * self.block_size

    def describe(self) -> str:
        blocks = f"{self.number} block{'s' * (self.number != 1)} of {format_size(self.block_size)}"
        return f"{format_size(self.size)} in {blocks}; {format_size(self.lost)} is lost to block alignment"


def _kind(movable: bool) -> str:
    return "movable system RAM" if movable else "system RAM that is not movable"


class SetRamAtBoot(NamedTuple):
    wishes: RamWishes
    wait: int

    def describe(self) -> str:
        wishes = self.wishes.namespaces
        jobs = [f"makes {wish.name} {_kind(wish.movable)}" for wish in wishes if wish.at_boot]
        jobs += ["turns on demotion"] if self.wishes.demotion else []
        ended = ", ".join(wish.name for wish in wishes if not wish.at_boot)
        parts = [f"set up {unit_name('ram')}, which at every boot {' and '.join(jobs)}"] if jobs else []
        parts += [f"stop making {ended} system RAM at boot"] if ended else []
        return "; ".join(parts) or f"remove {unit_name('ram')}, which has nothing left to do"

    def effects(self) -> Effects:
        return Effects(files=files_of("ram"))


class MakeRam(NamedTuple):
    """Give a devdax to the kernel, now and at every boot."""

    region: Region
    namespace: Namespace
    name: str
    movable: bool
    blocks: Blocks
    wait: int
    permit: Permit

    def describe(self) -> str:
        making = f"make {self.name} {_kind(self.movable)}, now and at every boot: {self.blocks.describe()}"
        if self.permit.consent:
            return f"DESTROY what {self.name} holds (allowed by {self.permit.consent}) and {making}"
        return making

    def effects(self) -> Effects:
        loss = Loss("destroy", self.region, self.namespace)
        is_new = self.namespace.planned
        return Effects((self.region,), files_of("ram"), destroys=(loss,), after_udev=True, awaits_namespace=is_new)


class RestoreRam(NamedTuple):
    """What a boot does to a namespace that bears the mark."""

    region: Region
    namespace: Namespace
    movable: bool

    def describe(self) -> str:
        return f"make {self.namespace.title} {_kind(self.movable)} again"

    def effects(self) -> Effects:
        losses = () if self.namespace.system_ram else (Loss("destroy", self.region, self.namespace),)
        return Effects((self.region,), destroys=losses)


class BringOnline(NamedTuple):
    """Of a namespace that is RAM already, and is offline or in the other zone."""

    namespace: Namespace
    name: str
    movable: bool
    changes_zone: bool

    def describe(self) -> str:
        if self.changes_zone:
            return f"take {self.name} offline, which may need a reboot, and bring it online as {_kind(self.movable)}"
        return f"bring the offline memory of {self.name} online as {_kind(self.movable)}"

    def effects(self) -> Effects:
        return Effects()


class LeaveRam(NamedTuple):
    """The kernel moves the pages elsewhere, so nothing is lost. The device is left closed."""

    namespace: Namespace
    name: str
    is_movable: bool

    def describe(self) -> str:
        odds = "if its pages can't be moved" if self.is_movable else "most likely, because it is not movable"
        return f"take the system RAM of {self.name} offline (this needs a reboot {odds})"

    def effects(self) -> Effects:
        return Effects(after_udev=True)  # a link that the plan removes must be gone before it leads to programs' pages


class ZeroPages(NamedTuple):
    """Make a devdax that has been RAM fit for its next owner."""

    region: Region
    namespace: Namespace
    name: str
    permit: Permit

    def describe(self) -> str:
        what = f"all {format_size(self.namespace.usable)} of {self.name}"
        return f"ZERO {what}, which has been system RAM (allowed by {self.permit.consent}), and leave it a devdax"

    def effects(self) -> Effects:
        return Effects((self.region,), (RECORD, BOOT_WISHES), destroys=(Loss("destroy", self.region, self.namespace),))


class Reenable(NamedTuple):
    namespace: Namespace

    def describe(self) -> str:
        return f"disable and enable {self.namespace.title}, which an interrupted run left unusable, and plan again"

    def effects(self) -> Effects:
        return Effects(files=(RECORD,), interrupts=self.namespace, reveals=True)


class SetDemotion(NamedTuple):
    enabled: bool

    def describe(self) -> str:
        return f"turn {'on' if self.enabled else 'off'} demotion of cold pages to slower memory"

    def effects(self) -> Effects:
        return Effects()


class RestorePolicy(NamedTuple):
    policy: str

    def describe(self) -> str:
        return f"set auto_online_blocks back to {self.policy}, which an interrupted run left changed"

    def effects(self) -> Effects:
        return Effects()


def needs_daxctl(node: Node, steps: Sequence[Step]) -> bool:
    """For a step, or for the next boot."""
    actions = [step.action for step in steps]
    planned = [action.wishes for action in actions if isinstance(action, SetRamAtBoot)]
    at_boot = any(wish.at_boot for wish in (planned[-1] if planned else node.boot.ram).namespaces)
    return at_boot or any(isinstance(action, (MakeRam, BringOnline, LeaveRam)) for action in actions)
