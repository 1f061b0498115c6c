"""Where a pmem region's address decides which device holds which byte. Pure.

The kernel gives a region the first gap of a window, so a region moves up when an earlier one is missing. In a window
with modulo arithmetic that does no harm, because every region there takes the same amount from each bridge.
"""

from __future__ import annotations

from typing import Sequence

from ...model.cxl import SHARE_UNIT, Cxl, CxlRegion, Window
from ...model.identity import digest

PHASE_BYTES = 3

WHY_TAKEN = (
    "its CXL window interleaves with XOR and holds another region. A pmem region needs such a window to itself, "
    "because another address would scramble its data"
)


def mixes_high_bits(window: Window) -> bool:
    return window.uses_xor and len(window.bridges) > 1


def phase_of(cxl: Cxl, region: CxlRegion) -> int | None:
    """Equal for two placements of a region only if both give each byte to the same device. None if it can't be seen.

    0 where the address doesn't matter. The others are part of the on-media format: never change how they are made.
    """
    if not region.address:
        return None
    window = next((window for window in cxl.windows if window.dev == region.window), None)
    if window and mixes_high_bits(window):
        inputs = " ".join(map(str, (region.address, *window.xor_maps)))
        return int.from_bytes(digest(inputs.encode())[:PHASE_BYTES], "big") | 4
    return 0 if region.ways % 3 else 1 + region.address // SHARE_UNIT % 3


def must_stay(region_type: str, windows: Sequence[Window]) -> bool:
    """Whether going from one of these windows to another could change the order of the bytes."""
    return region_type == "pmem" and any(mixes_high_bits(window) or len(window.bridges) % 3 == 0 for window in windows)


def is_taken(cxl: Cxl, window: Window, region_type: str) -> bool:
    """Alone, a pmem region is always at its window's start, so the address need not be stored anywhere."""
    inside = [region for region in cxl.regions if region.window == window.dev and region.size]
    has_pmem = any(region.type == "pmem" and region.maker != "firmware" for region in inside)
    return mixes_high_bits(window) and bool(inside) and (region_type == "pmem" or has_pmem)
