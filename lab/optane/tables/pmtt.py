"""PMTT: the tree of sockets, memory controllers and modules. ipmctl takes the DRAM's size and place from it."""

import uuid
from dataclasses import dataclass
from typing import Annotated, Callable, Dict, List, Sequence

from ..binary import U8, U16, U32, Guid, Structure, table
from ..hardware import Platform, Slot
from .population import Device

_SOCKET, _CONTROLLER, _MODULE, _VENDOR_LEVEL = 0, 1, 2, 0xFF
_TOP_LEVEL, _PHYSICAL, _OPTANE = 1, 1 << 1, 1 << 2
_DIE = uuid.UUID("a2555053-cde4-40a5-8076-00e3aba6caa7").bytes_le
_CHANNEL = uuid.UUID("23bf9281-e69c-471f-b299-b0982b2f55f9").bytes_le
_SLOT = uuid.UUID("fdcb2a68-c203-4312-b291-b8e86286c2c1").bytes_le


@dataclass(frozen=True)
class _Head(Structure):
    kind: U8
    reserved: U8 = 0
    length: U16 = 0
    flags: U16 = 0
    reserved_end: U16 = 0


@dataclass(frozen=True)
class _Count(Structure):
    children: U32


@dataclass(frozen=True)
class _Number(Structure):
    number: U16
    reserved: U16 = 0


@dataclass(frozen=True)
class _Controller1(Structure):
    latencies_and_bandwidths: Annotated[bytes, "16s"] = b""
    access_unit: U16 = 0
    access_alignment: U16 = 0
    reserved: U16 = 0
    proximity_domain_count: U16 = 0
    proximity_domain: U32 = 0


@dataclass(frozen=True)
class _Module1(Structure):
    physical_id: U16
    reserved: U16
    mib: U32
    smbios_handle: U32


@dataclass(frozen=True)
class _Module2(Structure):
    smbios_handle: U32


@dataclass(frozen=True)
class _VendorLevel(Structure):
    kind: Guid
    number: U16
    reserved: U16 = 0


def build(platform: Platform, devices: Sequence[Device]) -> bytes:
    sockets = _grouped(devices, lambda slot: slot.socket)
    if platform.series == 100:
        return table(b"PMTT", 1, bytes(4) + b"".join(_socket1(*socket) for socket in sockets.items()))
    return table(b"PMTT", 2, _Count(len(sockets)).pack() + b"".join(_socket2(*socket) for socket in sockets.items()))


def _grouped(devices: Sequence[Device], number_of: Callable[[Slot], int]) -> Dict[int, List[Device]]:
    groups: Dict[int, List[Device]] = {}
    for device in devices:
        groups.setdefault(number_of(device.slot), []).append(device)
    return groups


def _module_flags(device: Device) -> int:
    return _PHYSICAL | (_OPTANE if device.is_optane else 0)


def _node1(kind: int, flags: int, body: Structure, children: Sequence[bytes] = ()) -> bytes:
    """In revision 1, a node's length includes its children."""
    rest = body.pack() + b"".join(children)
    return _Head(kind, length=_Head.byte_count() + len(rest), flags=flags).pack() + rest


def _socket1(socket: int, devices: Sequence[Device]) -> bytes:
    controllers = [
        _node1(_CONTROLLER, _PHYSICAL, _Controller1(), [_module1(device) for device in own])
        for own in _grouped(devices, lambda slot: slot.controller).values()
    ]
    return _node1(_SOCKET, _TOP_LEVEL | _PHYSICAL, _Number(socket), controllers)


def _module1(device: Device) -> bytes:
    physical_id = device.slot.physical_id
    return _node1(_MODULE, _module_flags(device), _Module1(physical_id, 0, device.mib, smbios_handle=physical_id))


def _node2(kind: int, flags: int, body: Structure, children: Sequence[bytes] = ()) -> bytes:
    """In revision 2, a node counts its children, and they follow it."""
    own = _Count(len(children)).pack() + body.pack()
    return _Head(kind, length=_Head.byte_count() + len(own), flags=flags).pack() + own + b"".join(children)


def _socket2(socket: int, devices: Sequence[Device]) -> bytes:
    controllers = [_controller2(*own) for own in _grouped(devices, lambda slot: slot.controller).items()]
    die = _node2(_VENDOR_LEVEL, _PHYSICAL, _VendorLevel(_DIE, 0), controllers)
    return _node2(_SOCKET, _TOP_LEVEL | _PHYSICAL, _Number(socket), [die])


def _controller2(controller: int, devices: Sequence[Device]) -> bytes:
    channels = [
        _node2(_VENDOR_LEVEL, _PHYSICAL, _VendorLevel(_CHANNEL, channel), [_slot2(device) for device in own])
        for channel, own in _grouped(devices, lambda slot: slot.channel).items()
    ]
    return _node2(_CONTROLLER, _PHYSICAL, _Number(controller), channels)


def _slot2(device: Device) -> bytes:
    module = _node2(_MODULE, _module_flags(device), _Module2(device.slot.physical_id))
    return _node2(_VENDOR_LEVEL, _PHYSICAL, _VendorLevel(_SLOT, device.slot.position), [module])
