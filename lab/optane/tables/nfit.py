"""NFIT: the modules, the regions' address ranges, and each module's part of them."""

import uuid
from dataclasses import dataclass
from typing import Annotated, List, Sequence

from ..binary import U8, U16, U32, U64, Guid, Structure, record, table
from ..hardware import INTEL, Module, Platform
from ..memory_map import STRIPE_BYTES, Region

PERSISTENT_MEMORY = uuid.UUID("66f0d379-b4f3-4074-ac43-0d3318b78cdb").bytes_le
DEVICE_ID = 0x4151
BYTE_ADDRESSABLE = 0x301  # the interface's format code

_ADDRESS_RANGE, _MAPPING, _CONTROL_REGION, _CAPABILITIES = 0, 1, 4, 7
_FIRST_ADDRESS = 1 << 40
_SUBSYSTEM_DEVICE = {100: 0x097A, 200: 0x097B}
_HAS_PROXIMITY_DOMAIN = 1 << 1
_WRITE_BACK, _NON_VOLATILE = 1 << 3, 1 << 15
_HEALTH_EVENTS, _NOT_MAPPED = 1 << 5, 1 << 6
_FLUSHES_CONTROLLER = 1 << 1
# ipmctl prints a UID without date and factory only if some other bit is set here.
_HAS_DATE, _HAS_NO_DATE = 1, 2


@dataclass(frozen=True)
class _AddressRange(Structure):
    index: U16
    flags: U16 = _HAS_PROXIMITY_DOMAIN
    reserved: U32 = 0
    proximity_domain: U32 = 0
    kind: Guid = PERSISTENT_MEMORY
    address: U64 = 0
    size: U64 = 0
    attributes: U64 = _WRITE_BACK | _NON_VOLATILE


@dataclass(frozen=True)
class _Mapping(Structure):
    handle: U32
    physical_id: U16
    region_id: U16 = 0
    range_index: U16 = 0
    control_index: U16 = 0
    size: U64 = 0
    region_offset: U64 = 0
    module_address: U64 = 0
    interleave_index: U16 = 0
    ways: U16 = 1
    flags: U16 = _HEALTH_EVENTS
    reserved: U16 = 0


@dataclass(frozen=True)
class _ControlRegion(Structure):
    index: U16
    vendor: U16
    device: U16 = DEVICE_ID
    revision: U16 = 0
    subsystem_vendor: U16 = INTEL
    subsystem_device: U16 = 0
    subsystem_revision: U16 = 0x18
    valid_fields: U8 = 0
    factory: U8 = 0
    date: U16 = 0
    reserved: U16 = 0
    serial: Annotated[bytes, "4s"] = b""
    format_code: U16 = BYTE_ADDRESSABLE
    block_windows: Annotated[bytes, "50s"] = b""


@dataclass(frozen=True)
class _Capabilities(Structure):
    highest_valid_bit: U8 = 2
    reserved: Annotated[bytes, "3s"] = b""
    capabilities: U32 = _FLUSHES_CONTROLLER
    reserved_end: U32 = 0


def build(platform: Platform, modules: Sequence[Module], regions: Sequence[Region]) -> bytes:
    parts = [bytes(4)]  # reserved
    address = _FIRST_ADDRESS
    for index, region in enumerate(regions, 1):
        address_range = _AddressRange(index, proximity_domain=region.socket, address=address, size=region.size)
        parts.append(record(_ADDRESS_RANGE, address_range.pack()))
        address += region.size
    for index, module in enumerate(modules, 1):
        parts += [record(_MAPPING, mapping.pack()) for mapping in _mappings(module, index, regions)]
    for index, module in enumerate(modules, 1):
        parts.append(record(_CONTROL_REGION, _control_region(platform, module, index).pack()))
    parts.append(record(_CAPABILITIES, _Capabilities().pack()))
    return table(b"NFIT", 1, b"".join(parts))


def _mappings(module: Module, control_index: int, regions: Sequence[Region]) -> List[_Mapping]:
    """A module in no region still has one mapping, which tells its slot."""
    slot = module.slot
    mappings = [
        _Mapping(
            slot.handle,
            slot.physical_id,
            region_id=index,
            range_index=index,
            control_index=control_index,
            size=extent.size,
            region_offset=position * STRIPE_BYTES,
            module_address=extent.address,
            ways=len(region.extents),
        )
        for index, region in enumerate(regions, 1)
        for position, extent in enumerate(region.extents)
        if extent.module.slot == slot
    ]
    unmapped = _Mapping(slot.handle, slot.physical_id, control_index=control_index, flags=_HEALTH_EVENTS | _NOT_MAPPED)
    return mappings or [unmapped]


def _control_region(platform: Platform, module: Module, index: int) -> _ControlRegion:
    return _ControlRegion(
        index,
        module.vendor,
        subsystem_device=_SUBSYSTEM_DEVICE[platform.series],
        valid_fields=_HAS_DATE if module.date else _HAS_NO_DATE,
        factory=module.factory,
        date=module.date,
        serial=module.serial_bytes,
    )
