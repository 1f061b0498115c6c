"""The mounts, links, owners and dirty-shutdown counts before the reboot, and how they compare after it."""

from __future__ import annotations

from shlex import quote
from typing import Iterator, Mapping, NamedTuple, Sequence

from ....plugins.module_utils.adapters.host import host
from ....plugins.module_utils.contracts.checks import Result
from ....plugins.module_utils.model.identity import lasting_id
from ....plugins.module_utils.model.node import Mount, Namespace, Node, Ownership
from ....plugins.module_utils.regions import health
from ..cxl_topology import name_of
from ..facts import Facts
from ..result import passed, skipped
from ..targets import Target
from . import ram_and_cxl

_SYSTEM_RAM = "system RAM"
_RUN_SITE = "Declare it in pmem_namespaces, run site.yml, and run acceptance.yml again."
FIND_NAMESPACE = "Look for a DIMM that is absent, locked or erased: `ndctl list --dimms --regions --namespaces --idle`."


class MountState(NamedTuple):
    path: str
    namespace: str  # identity.lasting_id
    manner: str  # such as "xfs, with DAX, writable"
    owner: str | None


class DeviceState(NamedTuple):
    title: str
    namespace: str
    mode: str
    links: Sequence[str]
    owner: str | None


class Snapshot(NamedTuple):
    mounts: Sequence[MountState]
    devices: Sequence[DeviceState]
    dirty_shutdowns: Mapping[str, int | None]  # by module
    set_ups: Sequence[ram_and_cxl.SetUp] = ()


def id_of(namespace: Namespace, node: Node) -> str:
    return lasting_id(node.region_of(namespace), namespace)


def find_namespace(wanted: str, node: Node) -> Namespace | None:
    return next((namespace for namespace in node.namespaces if id_of(namespace, node) == wanted), None)


def mounts_on(wanted: str, facts: Facts) -> list[Mount]:
    """Directly, or through device-mapper or md."""
    namespace = find_namespace(wanted, facts.node)
    return list(namespace.all_mounts) if namespace else []


def take(facts: Facts, targets: Sequence[Target]) -> Snapshot:
    node = facts.node
    mounts = [_mount_state(target.mount, id_of(target.namespace, node)) for target in targets if target.mount]
    devices = [_device_state(namespace, node) for namespace in node.namespaces if namespace.device]
    return Snapshot(mounts, devices, _dirty_shutdowns(node), ram_and_cxl.take(node))


def compare(before: Snapshot, facts: Facts) -> Iterator[tuple[str, Result]]:
    for mount in before.mounts:
        yield from ((mount.path, result) for result in _compare_mount(mount, facts))
    yield from ram_and_cxl.compare(before.set_ups, facts.node)
    for device in before.devices:
        yield from ((device.title, result) for result in _compare_device(device, facts.node))
    counts = _dirty_shutdowns(facts.node)
    for module, count in before.dirty_shutdowns.items():
        if module in counts:
            yield module, _compare_shutdowns(count, counts[module])
        else:
            yield module, Result("fail", "module-missing", "the DIMM is missing after the reboot", FIND_NAMESPACE)


def _mount_state(mount: Mount, namespace: str) -> MountState:
    dax = "with DAX" if mount.dax else "with dax=inode" if "dax=inode" in mount.options else "without DAX"
    access = "read-only" if "ro" in mount.options else "writable"
    owner = _describe_owner(host.ownership_of(mount.path))
    return MountState(mount.path, namespace, f"{mount.filesystem}, {dax}, {access}", owner)


def _device_state(namespace: Namespace, node: Node) -> DeviceState:
    links = sorted(name for name, device in node.links.items() if device == namespace.device)
    mode = _SYSTEM_RAM if namespace.system_ram else namespace.mode
    return DeviceState(namespace.title, id_of(namespace, node), mode, links, _describe_owner(namespace.ownership))


def _describe_owner(owner: Ownership | None) -> str | None:
    return f"{owner.uid}:{owner.gid}, permissions {owner.permissions:04o}" if owner else None


def _dirty_shutdowns(node: Node) -> dict[str, int | None]:
    return {name_of(module, node): health.reading_of(module, node).health.dirty_shutdowns for module in node.modules}


def _compare_mount(before: MountState, facts: Facts) -> Iterator[Result]:
    mount = next((mount for mount in mounts_on(before.namespace, facts) if mount.path == before.path), None)
    if not mount:
        remedy = f"`journalctl --boot --grep {quote(before.path)}` shows why. If /etc/fstab lacks it, run site.yml."
        yield Result("fail", "mount-not-back", "the filesystem was not mounted there after the reboot", remedy)
        return
    now = _mount_state(mount, before.namespace)
    if now.manner == before.manner:
        yield passed("mounted again")
    else:
        summary = f"it was mounted as {before.manner}, and came back as {now.manner}"
        yield Result("fail", "mount-changed", summary, _RUN_SITE)
    yield _compare_owner(before.owner, now.owner)


def _compare_device(before: DeviceState, node: Node) -> Iterator[Result]:
    namespace = find_namespace(before.namespace, node)
    now = _device_state(namespace, node) if namespace and namespace.device else None
    if now and before.mode == _SYSTEM_RAM:  # ram_and_cxl.py compares it
        return
    if not now or now.mode != before.mode:
        yield Result("fail", "device-missing", f"the namespace did not come back as {before.mode}", FIND_NAMESPACE)
        return
    yield passed(f"back as {now.mode}")
    for link in before.links:
        if link in now.links:
            yield passed(f"/dev/daxready/{link} points to it")
        else:
            yield Result("fail", "link-changed", f"/dev/daxready/{link} no longer points to it", _RUN_SITE)
    yield _compare_owner(before.owner, now.owner)


def _compare_owner(before: str | None, now: str | None) -> Result:
    if before is None or now is None:
        return Result("error", "io-error", "its owner could not be read", "See `dmesg` for the reason.")
    if before != now:
        return Result("fail", "owner-changed", f"its owner was {before}, and is now {now}", _RUN_SITE)
    return passed("same owner")


def _compare_shutdowns(before: int | None, now: int | None) -> Result:
    if before is None and now is None:
        return skipped("no-health-data", "the DIMM doesn't count dirty shutdowns")
    if before is None or now is None:
        summary = f"the dirty-shutdown count could not be read {'before' if before is None else 'after'} the reboot"
        return Result("error", "health-unknown", summary, "Run `ndctl list --dimms --health`, and see `dmesg`.")
    if now != before:
        remedy = (
            "The platform did not flush the last writes to the DIMM in time. Check ADR in the BIOS, and the power "
            "supplies."
        )
        return Result("fail", "dirty-shutdown", f"dirty shutdowns went from {before} to {now} in the reboot", remedy)
    return passed(f"the dirty-shutdown count is still {now}")
