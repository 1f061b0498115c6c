"""The filesystems that are mounted on a block device, directly or through device-mapper, md or a loop device."""

from __future__ import annotations

import os
from typing import Iterator, Sequence

from ...base.files import list_directory, read_attribute
from ...model.node import Mount, Volume
from . import blocks


def with_mounts(volume: Volume, mount_table: Sequence[Mount]) -> Volume:
    names = list(dict.fromkeys(_devices_above(os.path.basename(volume.device))))
    return volume._replace(
        mounts=tuple(mount for mount in mount_table if _is_mount_of(mount, volume.device_number, volume.device)),
        devices_above=tuple(f"/dev/{name}" for name in names),
        mounts_above=_mounts_of(names, mount_table),
    )


def _mounts_of(names: Sequence[str], mount_table: Sequence[Mount]) -> tuple[Mount, ...]:
    found: dict[Mount, None] = {}
    for name in names:
        number = read_attribute(f"{blocks.BLOCK_DEVICES}/{name}/dev") or ""
        aliases = (f"/dev/{name}", f"/dev/mapper/{read_attribute(f'{blocks.BLOCK_DEVICES}/{name}/dm/name')}")
        for mount in mount_table:
            if any(_is_mount_of(mount, number, alias) for alias in aliases):
                found[mount._replace(source=f"/dev/{name}")] = None
    return tuple(found)


def _is_mount_of(mount: Mount, device_number: str, device: str) -> bool:
    # btrfs shows a number of its own instead of the device's.
    return mount.device_number == device_number or (mount.device_number.startswith("0:") and mount.source == device)


def _devices_above(name: str) -> Iterator[str]:
    for holder in (*list_directory(f"{blocks.BLOCK_DEVICES}/{name}/holders"), *_loop_devices_on(name)):
        partitions = [e for e in list_directory(f"{blocks.BLOCK_DEVICES}/{holder}") if e.startswith(f"{holder}p")]
        for each in (holder, *partitions):
            yield each
            yield from _devices_above(each)


def _loop_devices_on(name: str) -> list[str]:
    loops = [loop for loop in list_directory(blocks.BLOCK_DEVICES) if loop.startswith("loop")]
    return [
        loop for loop in loops if read_attribute(f"{blocks.BLOCK_DEVICES}/{loop}/loop/backing_file") == f"/dev/{name}"
    ]
