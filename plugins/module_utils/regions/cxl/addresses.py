"""Where a pmem region's address decides which device holds which byte. Pure.

The kernel gives a region the first gap of a window, so a region moves up when an earlier one is missing. In a window
with modulo arithmetic that does no harm, because every region there takes the same amount from each bridge.
"""

from __future__ import annotations

from typing import Sequence

from ...model.cxl import Cxl, Window

WHY_TAKEN = (
    "its CXL window interleaves with XOR and holds another region. A pmem region needs such a window to itself, "
    "because another address would scramble its data"
)


def mixes_high_bits(window: Window) -> bool:
    return window.uses_xor and len(window.bridges) > 1


def must_stay(region_type: str, windows: Sequence[Window]) -> bool:
    """Whether going from one of these windows to another could change the order of the bytes."""
    return region_type == "pmem" and any(mixes_high_bits(window) or len(window.bridges) % 3 == 0 for window in windows)


def is_taken(cxl: Cxl, window: Window, region_type: str) -> bool:
    """Alone, a pmem region is always at its window's start, so the address need not be stored anywhere."""
    inside = [region for region in cxl.regions if region.window == window.dev and region.size]
    has_pmem = any(region.type == "pmem" and region.maker != "firmware" for region in inside)
    return mixes_high_bits(window) and bool(inside) and (region_type == "pmem" or has_pmem)
