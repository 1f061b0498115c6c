"""Which parts of the modules the BIOS maps, given their configuration."""

from dataclasses import dataclass
from typing import Annotated, List, Sequence, Tuple

from .binary import U8, U16, U64, Structure, fletcher64
from .config_data import ConfigData, Status
from .hardware import Module, Platform, Slot

STRIPE_BYTES = 4096


@dataclass(frozen=True)
class ModuleState:
    """A module, with what it remembers through a power cut."""

    module: Module
    config: ConfigData
    volatile_size: int  # the partition for Memory Mode; the rest is persistent

    @property
    def is_mapped(self) -> bool:
        return self.config.status in (Status.VALID, Status.REVERTED)

    def volatile_mapped(self, platform: Platform) -> int:
        return self.volatile_size if self.is_mapped and platform.allows_memory_mode else 0

    @property
    def persistent_mapped(self) -> int:
        members = [member for interleave in self.config.sets for member in interleave.members]
        return sum(member.size for member in members if member.identity == self.module.identity and self.is_mapped)


@dataclass(frozen=True)
class Extent:
    """One module's part of a region."""

    module: Module
    address: int  # in the module
    size: int


@dataclass(frozen=True)
class _CookiePart(Structure):
    region_offset: U64
    serial: Annotated[bytes, "4s"]
    vendor: U16
    date: U16
    factory: U8
    reserved: Annotated[bytes, "31s"] = b""


@dataclass(frozen=True)
class Region:
    extents: Tuple[Extent, ...]

    @property
    def slots(self) -> Tuple[Slot, ...]:
        return tuple(sorted(extent.module.slot for extent in self.extents))

    @property
    def socket(self) -> int:
        return self.slots[0].socket

    @property
    def size(self) -> int:
        return sum(extent.size for extent in self.extents)

    @property
    def iset_id(self) -> int:
        """The cookie that Linux computes from the NFIT. It ties a namespace's labels to the region."""
        parts = [
            _CookiePart(position * STRIPE_BYTES, module.serial_bytes, module.vendor, module.date, module.factory)
            for position, module in enumerate(extent.module for extent in self.extents)
        ]
        return fletcher64(b"".join(part.pack() for part in parts))


def regions(platform: Platform, states: Sequence[ModuleState]) -> List[Region]:
    """One for each interleave set whose modules are all mapped."""
    mapped = {state.module.identity: state for state in states if state.is_mapped}
    found = []
    for members in dict.fromkeys(interleave.members for state in mapped.values() for interleave in state.config.sets):
        if not all(member.identity in mapped for member in members):
            continue
        extents = []
        for member in members:
            state = mapped[member.identity]
            address = platform.partitions_start + state.volatile_size + member.offset
            extents.append(Extent(state.module, address, member.size))
        found.append(Region(tuple(extents)))
    return found
