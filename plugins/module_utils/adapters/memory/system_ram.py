"""Makes a dax device system RAM, and takes it back, through daxctl. The caller holds the node's lock."""

from __future__ import annotations

import os
from contextlib import contextmanager, suppress
from typing import Iterator

from ...base.atomic import remove_file, replace_text
from ...base.commands import attempt, run, run_at_any_end
from ...base.errors import NeedsReboot, NodeError, TimedOut
from ...base.files import read_attribute
from ...base.units import GIB, format_size
from ...model.ram import RAM_DRIVER, DaxDevice
from ..host import host
from . import memory_blocks
from .memory_blocks import BLOCKS, DAX_CLASS, DEMOTION, POLICY_NOTE

POLICY = f"{BLOCKS}/auto_online_blocks"
_POLICIES = {True: "online_movable", False: "online_kernel", None: "offline"}
_ND_DRIVERS = "/sys/bus/nd/drivers"
_RESTORE_POLICY = 'if [ -s "$1" ]; then cat "$1" >"$2" && rm "$1"; fi'
_BASE_SECONDS, _SECONDS_A_GIB = 60, 2


def bring_online(dev: str, movable: bool) -> None:
    """From a devdax, from offline, or from the other zone. Raises NeedsReboot if it can't leave that zone."""
    device = memory_blocks.read_device(dev)
    if not device.is_ram:
        _move_to_dax_bus(dev)
        with onlining_as(movable):
            # Without --force, daxctl refuses any policy but `offline`.
            run(["daxctl", "reconfigure-device", "--mode=system-ram", "--no-online", "--force", dev], _seconds(device))
        device = memory_blocks.read_device(dev)
    if device.blocks_in_other_zone(movable):
        _take_offline(device)
        device = memory_blocks.read_device(dev)
    if device.online_blocks < len(device.blocks):
        _require_driver(device)
        run(_online_command(dev, movable), _seconds(device))
    if not memory_blocks.read_device(dev).is_online_as(movable):
        raise NodeError(f"the kernel did not bring all of {dev} online in the wanted zone. See `dmesg`.")


def take_back(dev: str) -> None:
    """Leaves a devdax, which still holds programs' old pages. Raises NeedsReboot if the memory won't go offline."""
    device = memory_blocks.read_device(dev)
    if device.is_ram:
        _take_offline(device)
    if device.driver != "device_dax":
        _move_to_dax_bus(dev)
        run(["daxctl", "reconfigure-device", "--mode=devdax", dev], _seconds(device))


def release(dev: str) -> None:
    """Like take_back, but no program can open the device afterwards, and read those pages."""
    if memory_blocks.read_device(dev).is_ram:
        take_back(dev)  # daxctl disables only a devdax
        close_device(dev)


def close_device(dev: str) -> None:
    """Without a driver, no program can open it."""
    _move_to_dax_bus(dev)
    run(["daxctl", "disable-device", dev])


def set_demotion(enabled: bool) -> None:
    _write(DEMOTION, "1" if enabled else "0")


@contextmanager
def onlining_as(movable: bool | None) -> Iterator[None]:
    """Memory that is added meanwhile comes online in that zone or, given None, stays offline.

    The kernel applies its policy while it adds the memory, so it is ahead of any udev rule. Bringing the memory online
    afterwards would race with those rules, and a block that the kernel has used for itself can't be moved again.
    """
    restore_policy()
    before = read_attribute(POLICY)
    if before in (None, _POLICIES[movable]):
        yield
        return
    with run_at_any_end(["sh", "-c", _RESTORE_POLICY, "sh", POLICY_NOTE, POLICY]):
        replace_text(POLICY_NOTE, f"{before}\n", durable=False)
        try:
            try:
                _write(POLICY, _POLICIES[movable])
            except OSError:  # before Linux 5.7, the policy can't name a zone
                _write(POLICY, _POLICIES[None])
            yield
        finally:
            restore_policy()


def restore_policy() -> None:
    before = read_attribute(POLICY_NOTE)
    if before:
        _write(POLICY, before)
        remove_file(POLICY_NOTE)


def _take_offline(device: DaxDevice) -> None:
    """If only a part will go, that part is brought online again, so that the node keeps its memory."""
    _require_driver(device)
    if not device.online_blocks:
        return
    online = device.online_blocks * (memory_blocks.block_size() or 0)
    available = host.available_memory()
    if available < online:
        raise NeedsReboot(
            f"the node has only {format_size(available)} of memory available, so {format_size(online)} can't be "
            "taken offline."
        )
    try:
        said = attempt(["daxctl", "offline-memory", device.dev], _seconds(device)).stderr.strip()
    except TimedOut as error:
        said = str(error)
    left = memory_blocks.read_device(device.dev).online_blocks
    if left:
        if device.online_blocks == len(device.blocks):
            with suppress(TimedOut):
                attempt(_online_command(device.dev, movable=bool(device.movable_blocks)), _seconds(device))
        last_line = said.rpartition("\n")[2]
        raise NeedsReboot(f"{left} of its {len(device.blocks)} memory blocks did not go offline ({last_line}).")


def _require_driver(device: DaxDevice) -> None:
    if device.driver != RAM_DRIVER:
        raise NeedsReboot(f"{device.dev} lost its driver while it was online, so the kernel keeps it as RAM.")


def _online_command(dev: str, movable: bool) -> list[str]:
    return ["daxctl", "online-memory", *([] if movable else ["--no-movable"]), dev]


def _seconds(device: DaxDevice) -> int:
    return _BASE_SECONDS + _SECONDS_A_GIB * (device.size // GIB)


def _move_to_dax_bus(dev: str) -> None:
    """Under the driver dax_pmem_compat, a device can't become RAM. Unlike daxctl's migration, this needs no reboot."""
    if os.path.isdir(f"{DAX_CLASS}/{dev}"):
        parent = os.path.basename(os.path.realpath(f"{DAX_CLASS}/{dev}/device"))
        run(["modprobe", "--all", "dax_pmem", "device_dax"])
        _write(f"{_ND_DRIVERS}/dax_pmem_compat/unbind", parent)
        _write(f"{_ND_DRIVERS}/dax_pmem/bind", parent)


def _write(path: str, value: str) -> None:
    with open(path, "w", encoding="ascii") as attribute:
        attribute.write(value)
