"""The things a plan can ask for, and their wording."""

from __future__ import annotations

from typing import Any, Mapping, NamedTuple

from ..base.units import format_size
from ..matching.sizes import Shape, usable
from ..model.node import DeviceRule, FstabLine, Namespace, Region
from ..model.record import KnownRegion


def _where(region: Region) -> str:
    return region.dev if region.socket is None else f"{region.dev} (socket {region.socket})"


def _made_as(shape: Shape, size: int) -> str:
    details = f", map={shape.map}, aligned to {format_size(shape.align)}" if shape.align else ""
    return f"{shape.mode}, {format_size(size)} ({format_size(usable(size, shape))} usable){details}"


def _ownership(uid: int | None, gid: int | None, permissions: int | None) -> str:
    parts = (("owner {}", uid), ("group {}", gid), ("permissions {:04o}", permissions))
    return ", ".join(form.format(value) for form, value in parts if value is not None)


class NoteRemovals(NamedTuple):
    """Lets the next run finish the same removals, whatever is left of the evidence for them."""

    removing: Mapping[str, str]
    adopted: Mapping[str, str]

    def describe(self) -> str:
        return "note which namespaces are being removed"


class Destroy(NamedTuple):
    """Erase a namespace and, where the region has labels, give its space back."""

    region: Region
    namespace: Namespace
    name: str
    wipe: str | None  # None for a half-made namespace, whose space may show older data
    consent: str | None

    def describe(self) -> str:
        what = f"{self.name} ({self.namespace.mode}, {format_size(self.namespace.size)}) on {_where(self.region)}"
        if self.wipe is None:
            return f"remove the half-made namespace {what}"
        erased = "every byte" if self.wipe == "zero" else "its signatures"
        why = f"allowed by {self.consent}" if self.consent else "it is blank"
        return f"DESTROY namespace {what} and erase {erased} ({why}); this is not sanitising"


class InitialiseLabels(NamedTuple):
    regions: tuple[Region, ...]  # all that share modules

    def describe(self) -> str:
        return f"initialise the labels of {', '.join(map(_where, self.regions))}"


class Create(NamedTuple):
    region: Region
    name: str
    size: int
    shape: Shape

    def describe(self) -> str:
        return f"create namespace {self.name} on {_where(self.region)}: {_made_as(self.shape, self.size)}"


class Finish(NamedTuple):
    region: Region
    namespace: Namespace
    name: str

    def describe(self) -> str:
        return f"finish namespace {self.name}, which an interrupted run left as {self.namespace.name}"


class Convert(NamedTuple):
    region: Region
    name: str
    shape: Shape

    def describe(self) -> str:
        return (
            f"make all of label-less {_where(self.region)} into {self.name}: {_made_as(self.shape, self.region.size)}"
        )


class Enable(NamedTuple):
    namespace: Namespace

    def describe(self) -> str:
        return f"enable namespace {self.namespace.title}, and plan again for what it turns out to hold"


class Format(NamedTuple):
    namespace: Namespace
    name: str
    filesystem: str  # none only erases
    replaces: str | None = None  # what is there
    consent: str | None = None

    def describe(self) -> str:
        recipe = {
            "xfs": f"make XFS on {self.name}, with su=2m and a 2 MiB extent hint",
            "ext4": f"make ext4 on {self.name}, with a 2 MiB stride",
            "none": f"leave {self.name} without a filesystem",
        }[self.filesystem]
        return f"DESTROY {self.replaces} (allowed by {self.consent}) and {recipe}" if self.consent else recipe


class Unmount(NamedTuple):
    path: str

    def describe(self) -> str:
        return f"unmount {self.path}"


class SetFstabLine(NamedTuple):
    name: str
    line: FstabLine | None
    old_path: str | None = None  # a mount point that falls out of use

    def describe(self) -> str:
        if not self.line:
            return f"remove the fstab line of {self.name}"
        return f"list {self.name} in fstab at {self.line.path}, with {','.join(self.line.options)}"


class MountAt(NamedTuple):
    name: str
    device: str
    line: FstabLine

    def describe(self) -> str:
        return f"mount {self.name} at {self.line.path}"


class SetOwner(NamedTuple):
    path: str
    uid: int | None
    gid: int | None
    permissions: int | None

    def describe(self) -> str:
        return f"give {self.path} {_ownership(self.uid, self.gid, self.permissions)}"


class SetRule(NamedTuple):
    name: str
    rule: DeviceRule | None
    device: str | None

    def describe(self) -> str:
        if not self.rule:
            return f"remove the link /dev/daxready/{self.name} and its udev rule"
        ownership = _ownership(self.rule.uid, self.rule.gid, self.rule.permissions)
        return f"link /dev/daxready/{self.name} to the device" + (f", with {ownership}" if ownership else "")


class RecordLayout(NamedTuple):
    declared: Mapping[str, Any]
    regions: tuple[KnownRegion, ...]
    adopted: Mapping[str, str]

    def describe(self) -> str:
        return "record the layout in /var/lib/daxready"
