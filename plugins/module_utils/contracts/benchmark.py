"""What pmem-bench, the code that starts it and the code that reads its results agree on."""

from __future__ import annotations

from typing import Literal, Sequence, TypedDict, get_args

Suite = Literal["io-modes", "block-size", "huge-pages", "first-touch", "flush", "log-sync", "numa", "media"]
ProfileName = Literal["quick", "full", "tiny"]
State = Literal["running", "finished", "interrupted"]
FigureName = Literal["read_gb_s", "write_gb_s", "read_latency_ns", "write_latency_ns"]

FORMAT = 1
SUITES: tuple[Suite, ...] = get_args(Suite)
PROFILES: tuple[ProfileName, ...] = get_args(ProfileName)
RUNS = "/var/lib/daxready/benchmarks"
RESULTS_JSON = "results.json"
RESULTS_CSV = "results.csv"
JOBS = "jobs"


class Progress(TypedDict):
    done: int
    total: int
    seconds_left: float


class Options(TypedDict):
    profile: ProfileName
    suites: Sequence[Suite]
    scratch: Sequence[str]
    seconds: float | None


class RegionEntry(TypedDict):
    index: int  # its {index}; results of release 1.0.0 lack it
    dev: str
    socket: int | None
    numa_node: int | None
    size: int
    modules: int
    optane: bool


class Hardware(TypedDict):
    cpu: str
    cascade_lake: bool
    cores: int
    cache: int
    hyper_threading: str
    governor: str
    hypervisor: str | None
    regions: list[RegionEntry]


class Measurement(TypedDict):
    suite: Suite
    series: str
    operation: str
    targets: list[str]
    regions: list[int]
    engine: str
    threads: int
    block: int
    working_set: int
    seconds: float
    iops: float
    gb_s: float
    gib_s: float
    mean_ns: float | None
    p50_ns: float | None
    p99_ns: float | None
    p999_ns: float | None
    user_seconds: float | None
    system_seconds: float | None
    faults: int | None
    method: str | None
    job: str | None


class NotMeasured(TypedDict):
    suite: Suite
    series: str
    reason: str
    remedy: str
    failed: bool  # it was tried


class _Figures(TypedDict, total=False):
    read_gb_s: float
    write_gb_s: float
    read_latency_ns: float
    write_latency_ns: float


class RegionFigures(_Figures):
    """What the check `performance` judges."""

    region: int


class Published(TypedDict):
    suite: Suite
    text: str
    measured: str


class Results(TypedDict):
    """The contents of RESULTS_JSON."""

    format: int
    host: str
    started: str
    updated: str
    state: State
    progress: Progress
    emulated: bool
    options: Options
    hardware: Hardware
    versions: dict[str, str | None]
    measurements: list[Measurement]
    not_measured: list[NotMeasured]
    passed_over: list[str]
    figures: list[RegionFigures]
    published: list[Published]


def regions_by_index(hardware: Hardware) -> dict[int, RegionEntry]:
    return {region.get("index", position): region for position, region in enumerate(hardware["regions"])}
