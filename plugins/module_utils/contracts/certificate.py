"""The certificate, as validation/certificate.schema.json describes it, and pmem-validate's exit statuses."""

from __future__ import annotations

from typing import Mapping, Sequence, TypedDict

from ..model.emulation import MemoryKind
from .checks import Check, Verdict
from .exit_statuses import FAILED, INCOMPLETE

SCHEMA = 1
EXIT_STATUS: Mapping[Verdict, int] = {"certified": 0, "failed": FAILED, "incomplete": INCOMPLETE}


class OptionsEntry(TypedDict):
    targets: Sequence[str]
    only: Sequence[str]
    waive: Sequence[str]
    passive: bool
    acknowledge: Sequence[str]
    scratch: Sequence[str]
    timeout: float
    layout: str | None
    thresholds: dict[str, float]
    min_firmware: Mapping[str, str]


class CpuEntry(TypedDict):
    model: str | None
    emulated: bool | None
    stores: Sequence[str]
    flush: str | None


class MemoryEntry(TypedDict):
    kind: MemoryKind
    note: str


class ModuleEntry(TypedDict):
    dev: str
    id: str | None
    handle: int | None
    serial: str | None
    slot: str | None
    socket: int | None
    kind: str | None
    size: int | None
    firmware: str | None
    min_firmware: str | None
    locked: bool
    health: str | None
    life_used_percent: int | None
    spares_percent: int | None
    media_celsius: float | None
    controller_celsius: float | None
    dirty_shutdowns: int | None


class FilesystemEntry(TypedDict):
    mount: str
    type: str
    dax: bool
    size: int | None
    free: int | None


class NamespaceEntry(TypedDict):
    dev: str
    name: str
    uuid: str | None
    mode: str
    enabled: bool
    system_ram: bool
    start: int | None
    size: int
    usable: int
    align: int | None
    device: str | None
    bad_bytes: int | None
    mounts: Sequence[str]
    filesystems: Sequence[FilesystemEntry]


class RegionEntry(TypedDict):
    dev: str
    socket: int | None
    numa_node: int | None
    size: int
    available: int
    enabled: bool
    modules: Sequence[str]
    persistence_domain: str | None
    bad_bytes: int | None
    namespaces: Sequence[NamespaceEntry]


class RamEntry(TypedDict):
    name: str
    dev: str
    namespace: str | None
    cxl_region: str | None
    numa_node: int | None
    size: int
    usable: int | None
    online: int | None
    movable: int | None


class CxlDeviceEntry(TypedDict):
    dev: str
    serial: str
    module: str | None
    socket: int | None
    kind: str | None
    firmware: str | None
    health: str | None
    persistent_size: int
    volatile_size: int


class CxlRegionEntry(TypedDict):
    dev: str
    name: str | None
    type: str
    size: int
    serials: Sequence[str]
    granularity: int
    made_by: str
    enabled: bool
    device: str | None


class Topology(TypedDict):
    modules: Sequence[ModuleEntry]
    unseen_handles: Sequence[int]
    regions: Sequence[RegionEntry]
    ram: Sequence[RamEntry]
    demotion: bool | None
    cxl_devices: Sequence[CxlDeviceEntry]
    cxl_regions: Sequence[CxlRegionEntry]


class UnmeasuredEntry(TypedDict):
    mount: str
    device: str
    reason: str


class HistoryEntry(TypedDict):
    dirty_shutdowns: Mapping[str, int]
    dirty_boots: Mapping[str, str]
    unacknowledged: Mapping[str, str]
    devices: Mapping[str, str]
    acknowledged_losses: Sequence[str]


class Certificate(TypedDict):
    schema: int
    host: str
    verdict: Verdict
    unmeasured: Sequence[UnmeasuredEntry]
    time: str
    seconds: float
    options: OptionsEntry
    versions: dict[str, str | None]
    kernel: str
    cpu: CpuEntry
    memory: MemoryEntry
    topology: Topology
    history: HistoryEntry
    checks: list[Check]
