"""Where a benchmark may write: scratch files on mounted filesystems, and a devdax that is named as scratch."""

from __future__ import annotations

import errno
import mmap
import os
from typing import Mapping, NamedTuple, Sequence

from ...plugins.module_utils.adapters import mounts
from ...plugins.module_utils.adapters.usage import Usage
from ...plugins.module_utils.base.errors import InputError, NodeError
from ...plugins.module_utils.base.units import HUGE_PAGE
from ...plugins.module_utils.layout import variables
from ...plugins.module_utils.matching.intent import stored_layout
from ...plugins.module_utils.matching.numbering import number_regions
from ...plugins.module_utils.matching.targets import NotScratch, scratch_namespace
from ...plugins.module_utils.model.node import Mount, Namespace, Node, Region

DAX, CACHED, SECTOR, DEVDAX, DRAM = "dax", "cached", "sector", "devdax", "dram"
_MAP_SHARED_VALIDATE_SYNC = 0x80003


class Workspace(NamedTuple):
    kind: str
    name: str
    path: str  # a mount point or a device
    room: int  # what the benchmark may take
    region: int | None = None  # its {index}
    numa_node: int | None = None
    align: int = HUGE_PAGE
    namespace: Namespace | None = None


class ScratchRefused(Exception):
    """What was named as scratch can't be written to."""


def region_indexes(node: Node) -> Mapping[str, int]:
    """Each region's {index}, by Region.dev, as provisioning gives it."""
    try:
        layout = stored_layout(node)
    except InputError:  # the record's own list of regions still counts
        layout = None
    return number_regions(node, layout or variables.parse({})).indexes


def find_workspaces(node: Node, scratch_names: Sequence[str]) -> tuple[list[Workspace], list[str]]:
    """The workspaces, and a sentence on each namespace that was passed over."""
    scratch = {_scratch_namespace(node, name).dev for name in scratch_names}
    workspaces, passed_over = [], []
    indexes = region_indexes(node)
    for region in node.regions:
        for namespace in region.namespaces:
            try:
                is_device = namespace.mode == "devdax"
                workspace = _device_workspace(namespace, scratch) if is_device else _file_workspace(namespace, region)
                workspaces.append(workspace._replace(region=indexes[region.dev], numa_node=region.numa_node))
            except NodeError as reason:
                passed_over.append(f"{namespace.title} was left alone: {reason}.")
    return workspaces, passed_over


def _scratch_namespace(node: Node, name: str) -> Namespace:
    try:
        namespace = scratch_namespace(name, node)
        _require_sound(namespace, node.region_of(namespace))
        require_unused(namespace)
    except NotScratch as reason:
        known = ", ".join(n.name or str(n.device) for n in node.namespaces if n.mode == "devdax") or "none"
        raise ScratchRefused(f"{name} is named as scratch, but {reason}. Its devdax namespaces: {known}.") from None
    except NodeError as reason:
        raise ScratchRefused(f"{name} is named as scratch, but {reason}. Nothing was written.") from None
    return namespace


def require_unused(namespace: Namespace) -> None:
    users = Usage(mounts.read()).add_to(namespace).users
    if users:
        raise NodeError(f"it is in use by {', '.join(users)}")


def _require_sound(namespace: Namespace, region: Region) -> None:
    if not namespace.enabled or not namespace.device:
        raise NodeError("it is disabled")
    if region.is_damaged_in(namespace):  # a write through the kernel would clear them
        raise NodeError("it has bad blocks")


def _device_workspace(namespace: Namespace, scratch: set[str]) -> Workspace:
    if namespace.dev not in scratch:
        raise NodeError("it is a devdax that is not named as scratch")
    align = max(namespace.align or 0, HUGE_PAGE)
    return Workspace(DEVDAX, namespace.title, str(namespace.device), namespace.usable, align=align, namespace=namespace)


def _file_workspace(namespace: Namespace, region: Region) -> Workspace:
    _require_sound(namespace, region)
    if region.is_simulated and namespace.mode == "fsdax":
        raise NodeError("a DAX file mapping on nfit_test crashes the kernel")
    if namespace.mode == "raw":
        raise NodeError("it is in raw mode")
    mount = next((mount for mount in namespace.mounts if "ro" not in mount.options), None)
    if not mount:
        raise NodeError("it is mounted read-only" if namespace.mounts else "it is not mounted")
    try:
        kind = SECTOR if namespace.mode == "sector" else DAX if _maps_directly(mount) else CACHED
        space = os.statvfs(mount.path)
    except OSError as error:
        raise NodeError(f"a scratch file can't be made in {mount.path}: {error.strerror}") from None
    # Half, so that the node's own work doesn't run out of space.
    return Workspace(kind, namespace.title, mount.path, space.f_bavail * space.f_frsize // 2, namespace=namespace)


def open_scratch_file(directory: str, namespace: Namespace | None) -> int:
    """A file that never has a name, and so vanishes however this program ends."""
    descriptor = os.open(directory, os.O_TMPFILE | os.O_EXCL | os.O_RDWR, 0o600)
    device = os.fstat(descriptor).st_dev
    if namespace and f"{os.major(device)}:{os.minor(device)}" not in (m.device_number for m in namespace.mounts):
        os.close(descriptor)
        raise OSError(errno.EXDEV, "another filesystem is there")
    return descriptor


def _maps_directly(mount: Mount) -> bool:
    """Asks the kernel, since a filesystem may accept the option `dax` and run without it."""
    with open(os.open(mount.path, os.O_TMPFILE | os.O_EXCL | os.O_RDWR, 0o600), "rb+") as file:
        file.truncate(mmap.PAGESIZE)
        try:
            mmap.mmap(file.fileno(), mmap.PAGESIZE, _MAP_SHARED_VALIDATE_SYNC).close()
        except OSError as error:
            if error.errno in (errno.EOPNOTSUPP, errno.EINVAL):
                return False
            raise
    return True
