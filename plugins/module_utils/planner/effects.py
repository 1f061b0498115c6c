"""What an action writes and destroys. Every guard reads this, so a new action can't slip past one."""

from __future__ import annotations

from typing import Literal, NamedTuple

from ..model.node import Namespace, Region

# A kind of loss, with a consent variable of its own. Consent for one never covers another.
Verb = Literal["destroy"]


class Loss(NamedTuple):
    """Data that an action can lose: a namespace's contents, or else every label of a socket."""

    verb: Verb
    region: Region | None = None
    namespace: Namespace | None = None
    socket: int | None = None

    @property
    def subject(self) -> str:
        return self.namespace.dev if self.namespace else socket_subject(self.socket)


def socket_subject(socket: int | None) -> str:
    return f"socket {socket}"


class Effects(NamedTuple):
    regions: tuple[Region, ...] = ()  # whose labels or media it writes
    files: tuple[str, ...] = ()  # that it replaces
    directories: tuple[str, ...] = ()  # that it makes, if they are absent
    destroys: tuple[Loss, ...] = ()
    interrupts: Namespace | None = None  # it disables this one for a moment, so nobody may be using it
    mounts: tuple[Namespace, str] | None = None  # it mounts this device of that namespace, which nobody may hold
    adds_namespaces: bool = False
    reveals: bool = False  # it shows what was hidden, so the node is read and planned again before any other step


def losses_on(*regions: Region) -> tuple[Loss, ...]:
    """What new labels would discard: a label-less region's namespace can't be removed beforehand."""
    label_less = [region for region in regions if region.labels != "present"]
    return tuple(Loss("destroy", region, namespace) for region in label_less for namespace in region.namespaces)
