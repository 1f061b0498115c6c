"""The JSON that each of the probe's commands prints. validation/probe/main.c lists the commands."""

from __future__ import annotations

from typing import Any, Literal, TypedDict, get_args

from ...plugins.module_utils.base.json_text import parse_json

Width = Literal["sse2", "avx", "avx512"]  # of a streaming store
WIDTHS: tuple[Width, ...] = get_args(Width)


def parse_answer(output: str) -> dict[str, Any]:
    """Empty if the probe printed no JSON object, as when it was killed."""
    try:
        answer = parse_json(output)
    except ValueError:
        return {}
    return answer if isinstance(answer, dict) else {}


class Cpu(TypedDict):
    model: str
    emulated: bool
    flush: str
    sse2: bool
    avx: bool
    avx512: bool


class _CachedPages(TypedDict):
    pages: int
    cached_pages: int


class _StatxDax(TypedDict, total=False):
    statx_dax: bool  # only where the kernel can tell


class PageCache(_CachedPages, _StatxDax):
    map_sync: bool


class DirectIo(_CachedPages):
    read_back: bool


class _AlignedUnits(TypedDict, total=False):
    aligned_units: int  # only for a file


class Faults(_AlignedUnits):
    map_sync: bool
    bytes: int
    faults: int
    unit_bytes: int
    units: int
    whole_units: int  # those that took one fault


class _Arrivals(TypedDict, total=False):
    """Whether the bytes reached the device, for each width that the CPU has."""

    control: bool  # a synced write; only for a file
    sse2: bool
    avx: bool
    avx512: bool


class Stores(_Arrivals):
    map_sync: bool


class _StreamedTimes(TypedDict, total=False):
    sse2_ns: float
    avx_ns: float
    avx512_ns: float


class CpuCache(_StreamedTimes):
    cached_ns: float
    flushed_ns: float


def streamed_times(seen: CpuCache) -> dict[Width, float]:
    times: dict[Width, float | None] = {
        "sse2": seen.get("sse2_ns"),
        "avx": seen.get("avx_ns"),
        "avx512": seen.get("avx512_ns"),
    }
    return {width: time for width, time in times.items() if time is not None}


class Ram(TypedDict):
    pages: int
    pages_on_node: int
    pages_with_address: int  # Linux shows physical addresses only to root
    pages_in_device: int
    wrong_pages: int  # they did not hold what was stored


class _LoadDetails(TypedDict, total=False):
    method: str
    faults: int
    user_seconds: float
    system_seconds: float
    mean_ns: float
    p50_ns: float
    p99_ns: float
    p999_ns: float
    job: str  # fio's alone
    folded: str  # perf's alone, as is the next
    fault_share: float


class Load(_LoadDetails):
    """What `probe load` prints. fio's output is brought into the same form."""

    operations: int
    seconds: float
