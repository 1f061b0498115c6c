"""The steps of the regions stage that concern CXL."""

from __future__ import annotations

from typing import Mapping, NamedTuple

from ...base.units import format_size
from ...model.cxl import LINK_DIRECTORY, Assembly, CxlRegion, describe_geometry, format_serials
from ...model.paths import RECORD
from ...planner.effects import Effects, Loss


def loss_of_contents(name: str) -> Loss:
    """Of a ram region."""
    return Loss("destroy", named=f"the CXL region {name}")


def loss_of_label(uuid: str) -> Loss:
    return Loss("destroy", named=f"the namespace {uuid}")


def _mode(assembly: Assembly) -> str:
    if assembly.mode == "devdax":
        return f"a devdax, at {LINK_DIRECTORY}/{assembly.name}"
    return "movable system RAM" if assembly.movable else "system RAM that is not movable"


class Assemble(NamedTuple):
    assembly: Assembly
    holds: tuple[str, ...] = ()  # the namespaces that its labels tell of

    def describe(self) -> str:
        assembly = self.assembly
        geometry = describe_geometry(assembly.serials, assembly.granularity)
        text = f"assemble the CXL {assembly.type} region {assembly.name} ({format_size(assembly.size)}) from {geometry}"
        if assembly.type == "ram":
            return f"{text}, as {_mode(assembly)}"
        return f"{text}, as it was when {', '.join(self.holds)} was written" if self.holds else text

    def effects(self) -> Effects:
        return Effects(destroys=(loss_of_contents(self.assembly.name),) if self.assembly.type == "ram" else ())


class TakeApart(NamedTuple):
    """A pmem region has no namespace by then."""

    region: CxlRegion
    name: str
    consent: str | None = None  # for what a ram region holds

    def describe(self) -> str:
        region = self.region
        if not (region.committed and region.enabled):
            return f"remove the CXL region {region.dev}, which daxready began and the kernel doesn't use"
        what = f"the CXL {region.type} region {self.name} on {describe_geometry(region.serials, region.granularity)}"
        return f"DESTROY {what} (allowed by {self.consent})" if self.consent else f"remove {what}"

    def effects(self) -> Effects:
        return Effects(destroys=(loss_of_contents(self.name),) if self.consent else ())


class EraseLabels(NamedTuple):
    """Of devices that are in no region, so that their namespaces can't be removed one by one."""

    serials: tuple[int, ...]
    titles: tuple[str, ...]
    consents: Mapping[str, str]  # by the UUID of each namespace

    def describe(self) -> str:
        allowed = ", ".join(dict.fromkeys(self.consents.values()))
        return (
            f"DESTROY {', '.join(self.titles)} by erasing the labels of the CXL devices {format_serials(self.serials)} "
            f"(allowed by {allowed}); the data is not overwritten"
        )

    def effects(self) -> Effects:
        return Effects(files=(RECORD,), destroys=tuple(map(loss_of_label, self.consents)))


class SetMode(NamedTuple):
    assembly: Assembly
    consent: str | None = None  # for what a devdax holds

    def describe(self) -> str:
        change = f"make the CXL region {self.assembly.name} {_mode(self.assembly)}"
        return f"DESTROY what it holds (allowed by {self.consent}) and {change}" if self.consent else change

    def effects(self) -> Effects:
        return Effects(destroys=(loss_of_contents(self.assembly.name),) if self.consent else ())


class ZeroOldPages(NamedTuple):
    assembly: Assembly
    consent: str

    def describe(self) -> str:
        return (
            f"write zeros to all {format_size(self.assembly.size)} of the CXL region {self.assembly.name}, which "
            f"still holds old data from its use as RAM (allowed by {self.consent})"
        )

    def effects(self) -> Effects:
        return Effects(destroys=(loss_of_contents(self.assembly.name),))


class PassOnIndexes(NamedTuple):
    successors: Mapping[str, str | None]  # as in RegionPlan

    def describe(self) -> str:
        return "record which CXL regions are being replaced or removed, in case this run is interrupted"

    def effects(self) -> Effects:
        return Effects(files=(RECORD,))
