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
    locked: bool
    health: str | None
    dirty_shutdowns: int | None


class NamespaceEntry(TypedDict):
    dev: str
    name: str
    uuid: str | None
    mode: str
    start: int | None
    size: int
    usable: int
    align: int | None
    device: str | None
    mounts: Sequence[str]


class RegionEntry(TypedDict):
    dev: str
    socket: int | None
    numa_node: int | None
    size: int
    available: int
    modules: Sequence[str]
    persistence_domain: str | None
    namespaces: Sequence[NamespaceEntry]


class Topology(TypedDict):
    modules: Sequence[ModuleEntry]
    unseen_handles: Sequence[int]
    regions: Sequence[RegionEntry]


class UnmeasuredEntry(TypedDict):
    mount: str
    device: str
    reason: str


class HistoryEntry(TypedDict):
    dirty_shutdowns: Mapping[str, int]
    dirty_boots: Mapping[str, str]
    unacknowledged: Mapping[str, str]
    devices: Mapping[str, str]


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
