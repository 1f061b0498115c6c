"""SMBIOS: each memory module's kind, size, and the name of its slot."""

from dataclasses import dataclass
from typing import Annotated, Sequence

from ..binary import U8, U16, U32, U64, Structure
from ..hardware import MIB, Platform
from .population import Device

_MEMORY_DEVICE, _END_OF_TABLE = 17, 127
_LAST_HANDLE = 0xFEFF
_NONE = 0xFFFE
_SEE_EXTENDED_SIZE = 0x7FFF
_DIMM = 9
_DDR4, _LOGICAL_NON_VOLATILE = 0x1A, 0x1F
_SYNCHRONOUS, _NON_VOLATILE = 1 << 7, 1 << 12
_DRAM, _OPTANE = 3, 7


@dataclass(frozen=True)
class _EntryPoint(Structure):
    anchor: Annotated[bytes, "5s"] = b"_SM3_"
    checksum: U8 = 0  # ipmctl doesn't look at it
    length: U8 = 24
    major: U8 = 3
    minor: U8 = 2
    document_revision: U8 = 0
    revision: U8 = 1
    reserved: U8 = 0
    table_size: U32 = 0
    table_address: U64 = 0


@dataclass(frozen=True)
class _Head(Structure):
    kind: U8
    length: U8
    handle: U16


@dataclass(frozen=True)
class _MemoryDevice(Structure):
    """A field named `_text` is a number from 1 into the strings that follow the structure."""

    array_handle: U16 = 0x10
    error_handle: U16 = _NONE
    total_width: U16 = 72
    data_width: U16 = 64
    size: U16 = _SEE_EXTENDED_SIZE
    form_factor: U8 = _DIMM
    device_set: U8 = 0
    locator_text: U8 = 1
    bank_text: U8 = 2
    memory_type: U8 = 0
    type_detail: U16 = 0
    speed: U16 = 2666
    manufacturer_text: U8 = 3
    serial_text: U8 = 0
    asset_tag_text: U8 = 0
    part_number_text: U8 = 0
    ranks: U8 = 1
    extended_size_mib: U32 = 0
    configured_speed: U16 = 2666
    lowest_millivolts: U16 = 1200
    highest_millivolts: U16 = 1200
    configured_millivolts: U16 = 1200
    technology: U8 = 0
    operating_modes: U16 = 0
    firmware_text: U8 = 0
    vendor_and_product_ids: Annotated[bytes, "8s"] = b""
    non_volatile_size: U64 = 0
    volatile_size: U64 = 0
    cache_size: U64 = 0
    logical_size: U64 = 0


def build(platform: Platform, devices: Sequence[Device]) -> bytes:
    end = _structure(_END_OF_TABLE, _LAST_HANDLE, b"", [])
    return b"".join(_memory_device(platform, device) for device in devices) + end


def entry_point(smbios_table: bytes) -> bytes:
    return _EntryPoint(table_size=len(smbios_table)).pack()


def _memory_device(platform: Platform, device: Device) -> bytes:
    optane = device.is_optane
    body = _MemoryDevice(
        memory_type=_LOGICAL_NON_VOLATILE if optane else _DDR4,
        type_detail=_SYNCHRONOUS | (_NON_VOLATILE if optane else 0),
        extended_size_mib=device.mib,
        technology=_OPTANE if optane else _DRAM,
        non_volatile_size=device.mib * MIB if optane else 0,
        volatile_size=0 if optane else device.mib * MIB,
    )
    texts = [platform.locator(device.slot), f"NODE {device.slot.socket + 1}", "Intel" if optane else "DRAM"]
    return _structure(_MEMORY_DEVICE, device.slot.physical_id, body.pack(), texts)


def _structure(kind: int, handle: int, body: bytes, texts: Sequence[str]) -> bytes:
    return _Head(kind, _Head.byte_count() + len(body), handle).pack() + body + "\0".join(texts).encode() + b"\0\0"
