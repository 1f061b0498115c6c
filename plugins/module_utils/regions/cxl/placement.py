"""Whether the kernel would take a region, and in which window. Pure."""

from __future__ import annotations

from typing import Iterator, Sequence

from ...base.units import format_size, round_down, round_up
from ...model.cxl import SHARE_UNIT, Assembly, Cxl, CxlDevice, CxlRegion, Window, format_serials
from ...model.refusal import Refusal
from . import addresses, label_area

_CAPACITY = {"pmem": "persistent", "ram": "volatile"}


def devices_of(cxl: Cxl, serials: Sequence[int]) -> list[CxlDevice]:
    """Those that the node has."""
    return [device for device in map(cxl.device, serials) if device]


def largest_share(devices: Sequence[CxlDevice], region_type: str) -> int:
    return round_down(min(device.size_of(region_type) for device in devices), SHARE_UNIT)


def missing_devices(cxl: Cxl, name: str, serials: Sequence[int]) -> Iterator[Refusal]:
    present = [device.serial for device in cxl.devices]
    missing = [serial for serial in serials if serial not in present]
    if missing:
        has = f"It has {format_serials(present)}." if present else "It shows no CXL device at all."
        # Somebody may have left out the 0x.
        meant = [int(str(serial), 16) for serial in missing if int(str(serial), 16) in present]
        remedy = (
            f"If you meant {format_serials(meant)}, write it with 0x."
            if meant
            else "Check the device and the serial number (`cxl list -Mu`), and that the kernel has the driver cxl_pci. "
            "If the device is gone permanently, change the entry's serials, or set state: absent."
        )
        found = f"The CXL region {name} needs the device {format_serials(missing)}, which this node lacks. {has}"
        yield Refusal("cxl-device-missing", found, remedy)
    for serial in serials:
        if present.count(serial) > 1:
            found = f"{name}: {present.count(serial)} CXL devices have the serial number {serial:#x}."
            yield Refusal("cxl-unusable", found, "daxready can't tell them apart. Ask their vendor for other firmware.")


def unusable_devices(cxl: Cxl, name: str, region_type: str, devices: Sequence[CxlDevice]) -> Iterator[Refusal]:
    """For a region that is to be assembled now."""
    for device in devices:
        problem = _problem_of(cxl, device, region_type)
        if problem:
            yield Refusal("cxl-unusable", f"{name}: the CXL device {device.serial:#x} {problem[0]}.", problem[1])


def _problem_of(cxl: Cxl, device: CxlDevice, region_type: str) -> tuple[str, str] | None:
    taken = {decoder.type: decoder for decoder in device.decoders if decoder.type}
    if device.size_of(region_type) < SHARE_UNIT:
        has = f"{format_size(device.ram_size)} of volatile and {format_size(device.pmem_size)} of persistent capacity"
        return (
            f"has {has}, and the region needs at least 256 MiB of {_CAPACITY[region_type]} capacity",
            "Check the entry's type. daxready doesn't change a device's partitions; `cxl set-partition` does.",
        )
    if not device.route or not device.decoders:
        return "is disabled, or the kernel can't reach it", f"Run `cxl enable-memdev {device.dev}`, and see `dmesg`."
    if region_type == "pmem" and device.label_area < label_area.SMALLEST:
        return "has no label area, so it can't hold namespaces", "Use another device."
    if region_type == "pmem" and not device.module:
        return "is not known to ndctl", "Run `modprobe cxl_pmem`. If that doesn't help, use Linux 6.3 or newer."
    if all(decoder.type for decoder in device.decoders) and region_type not in taken:
        return "has no decoder left for another region", "Declare only one region on it."
    if region_type in taken:
        holder = taken[region_type].region or "a region that the kernel doesn't show"
        return f"is already in {holder}", "See `cxl list -RDu -i`, and the BIOS's CXL settings."
    if "pmem" in taken:
        return (
            f"is in the pmem region {taken['pmem'].region}, and the kernel can only add a ram region before that",
            how_to_stop(cxl, str(taken["pmem"].region)),
        )
    for port in device.route:
        served = cxl.ports.get(port, ())
        if served and None not in served:
            return f"is behind {port}, which has no decoder left for another region", "Declare fewer regions."
        later = [region for region in served[served.index(None) :] if region] if served else []
        if later:
            return (
                f"is behind {port}, where the kernel can add no region before {later[0]} is gone",
                f"Reboot the node, and run again. To avoid the reboot: {how_to_stop(cxl, later[0])}",
            )
    return None


def added_after(cxl: Cxl, region: CxlRegion) -> list[str]:
    """The regions that the kernel has to remove before this one, because they share a bridge, switch or device."""
    stacks = [served[served.index(region.dev) + 1 :] for served in cxl.ports.values() if region.dev in served]
    return sorted({other for stack in stacks for other in stack if other})


def how_to_stop(cxl: Cxl, dev: str) -> str:
    if any(region.dev == dev and region.type == "ram" for region in cxl.regions):
        commands = f"`cxl disable-region {dev}` and `cxl destroy-region {dev}`"
        return f"Stop the programs that use {dev}, run {commands}, and run again."
    commands = f"`ndctl disable-region {dev}` and `cxl destroy-region -f {dev}`"
    return f"Unmount the filesystems on {dev}, run {commands} (which keep its data), and run again."


def windows_for(cxl: Cxl, region_type: str, devices: Sequence[CxlDevice]) -> list[Window]:
    """Those that lead to these devices in this order, whatever the size and the granularity."""
    routes = [device.route for device in devices]
    return [window for window in cxl.windows if region_type in window.types and _leads_to(window, routes)]


def _leads_to(window: Window, routes: Sequence[tuple[str, ...]]) -> bool:
    ways = len(window.bridges)
    if not ways or len(routes) % ways or not _is_power_of_two(len(routes) // ways):
        return False
    in_turn = all(route[:1] == (window.bridges[position % ways],) for position, route in enumerate(routes))
    return in_turn and all(_take_turns([route[1:] for route in routes[start::ways]]) for start in range(ways))


def _take_turns(routes: Sequence[tuple[str, ...]]) -> bool:
    """A bridge or a switch deals the chunks to its ports in turn, so devices behind one port can't be neighbours."""
    if len(routes) == 1:
        return True
    ports = [route[:1] for route in routes]
    ways = len(set(ports))
    if () in ports or len(routes) % ways or ports != ports[:ways] * (len(routes) // ways):
        return False
    return all(_take_turns([route[1:] for route in routes[start::ways]]) for start in range(ways))


def _is_power_of_two(number: int) -> bool:
    return number > 0 and not number & (number - 1)


def place(cxl: Cxl, assembly: Assembly) -> CxlRegion | None:
    """The region as the kernel would make it: in the first gap that holds it, of the first window that takes it."""
    for window in _choices(cxl, assembly):
        address = next((start for start, size in _gaps(cxl, window) if size >= assembly.size), None)
        if address is not None and not addresses.is_taken(cxl, window, assembly.type):
            geometry = (assembly.serials, len(assembly.serials), assembly.granularity, assembly.size)
            return CxlRegion(assembly.name, assembly.type, *geometry, address, window.dev, maker="daxready")
    return None


def _choices(cxl: Cxl, region: Assembly | CxlRegion) -> list[Window]:
    windows = windows_for(cxl, region.type, devices_of(cxl, region.serials))
    allowing = [window for window in windows if _allows(window, region.granularity)]
    return allowing[:1] if addresses.must_stay(region.type, allowing) else allowing


def is_displaced(cxl: Cxl, region: CxlRegion) -> bool:
    """It runs at another address than a boot gives it, and its bytes are in another order there."""
    choices = _choices(cxl, region)
    if region.type != "pmem" or region.maker == "firmware" or not region.address or not choices:
        return False
    window = next((window for window in choices if window.dev == region.window), None)
    return not window or (addresses.mixes_high_bits(window) and region.address != window.address)


def why_not_at_boot(cxl: Cxl, region: CxlRegion) -> str | None:
    """For a running region."""
    if is_displaced(cxl, region):
        return "a boot would give it another address, which would scramble its data"
    windows, others = _choices(cxl, region), without_region(cxl, region)
    if region.type == "ram" and windows and all(addresses.is_taken(others, window, "ram") for window in windows):
        return addresses.WHY_TAKEN
    return None


def _allows(window: Window, granularity: int) -> bool:
    return len(window.bridges) == 1 or window.granularity == granularity


def _gaps(cxl: Cxl, window: Window) -> Iterator[tuple[int, int]]:
    taken = sorted((r.address or 0, r.size) for r in cxl.regions if r.window == window.dev and r.size)
    start = window.address
    for address, size in (*taken, (window.address + window.size, 0)):
        start = round_up(start, SHARE_UNIT)
        yield start, max(0, address - start)
        start = address + size


def why_no_window(cxl: Cxl, assembly: Assembly) -> Refusal:
    devices = devices_of(cxl, assembly.serials)
    windows = windows_for(cxl, assembly.type, devices)
    allowing = _choices(cxl, assembly)
    see = "`cxl list -DTu -d root` shows the windows, and the BIOS's CXL settings decide them."
    if not any(assembly.type in window.types for window in cxl.windows):
        found = f"the node has no CXL window in which the kernel can make a {assembly.type} region"
        remedy = f"That needs Linux 6.3 or newer, with CONFIG_CXL_REGION. {see}"
    elif not windows:
        found = f"no CXL window leads to {format_serials(assembly.serials)} in this order"
        order = _order_that_fits(cxl, assembly.type, devices)
        remedy = (
            f"For a new region, set serials: [{format_serials(order)}]."
            if order
            else f"Choose another set of devices for the region. {see}"
        )
    elif not allowing:
        granularities = " or ".join(sorted({str(window.granularity) for window in windows}))
        found = f"the CXL window for these devices takes only granularity {granularities}, not {assembly.granularity}"
        remedy = f"For a new region, leave granularity out. {see}"
    elif all(addresses.is_taken(cxl, window, assembly.type) for window in allowing):
        found = addresses.WHY_TAKEN
        remedy = f"Put all these devices in one region, or remove the other region. {see}"
    else:
        free = [window for window in allowing if not addresses.is_taken(cxl, window, assembly.type)]
        room = max(size for window in free for _start, size in _gaps(cxl, window))
        found = f"it needs {format_size(assembly.size)}, and its CXL window has {format_size(room)} free in one piece"
        remedy = f"Use fewer devices, or remove another region. {see}"
    return Refusal("cxl-no-window", f"The CXL region {assembly.name} can't be assembled: {found}.", remedy)


def _order_that_fits(cxl: Cxl, region_type: str, devices: Sequence[CxlDevice]) -> list[int] | None:
    for window in cxl.windows:
        groups = [[device for device in devices if device.route[:1] == (bridge,)] for bridge in window.bridges]
        order = [device for turn in zip(*(_dealt(group, 1) for group in groups)) for device in turn]
        if len(order) == len(devices) and window in windows_for(cxl, region_type, order):
            return [device.serial for device in order]
    return None


def _dealt(devices: Sequence[CxlDevice], depth: int) -> list[CxlDevice]:
    """One from behind each port in turn."""
    if len(devices) < 2 or any(len(device.route) <= depth for device in devices):
        return list(devices)
    ports = dict.fromkeys(device.route[depth] for device in devices)
    groups = [_dealt([device for device in devices if device.route[depth] == port], depth + 1) for port in ports]
    return [device for turn in zip(*groups) for device in turn]


def with_region(cxl: Cxl, region: CxlRegion) -> Cxl:
    """The picture once a region has been assembled."""

    def joined(device: CxlDevice) -> CxlDevice:
        taken = [decoder for decoder in device.decoders if decoder.type]
        free, *rest = (decoder for decoder in device.decoders if not decoder.type)
        return device._replace(decoders=(*taken, free._replace(type=region.type, region=region.dev), *rest))

    devices = tuple(joined(device) if device.serial in region.serials else device for device in cxl.devices)
    ports = dict(cxl.ports)
    for port in {port for device in devices_of(cxl, region.serials) for port in device.route}:
        served = list(ports.get(port, ()))
        if None in served:
            served[served.index(None)] = region.dev
            ports[port] = tuple(served)
    return cxl._replace(devices=devices, regions=(*cxl.regions, region), ports=ports)


def without_region(cxl: Cxl, region: CxlRegion) -> Cxl:
    def freed(device: CxlDevice) -> CxlDevice:
        decoders = (d._replace(type=None, region=None) if d.region == region.dev else d for d in device.decoders)
        return device._replace(decoders=tuple(decoders))

    regions = tuple(other for other in cxl.regions if other.dev != region.dev)
    ports = {port: tuple(None if dev == region.dev else dev for dev in served) for port, served in cxl.ports.items()}
    return cxl._replace(devices=tuple(map(freed, cxl.devices)), regions=regions, ports=ports)
