"""What a devdax holds."""

from __future__ import annotations

from . import blocks, devices


def written_samples(path: str, size: int) -> tuple[int, ...]:
    with devices.open_dax(path, size) as device:
        return blocks.written_samples(device)
