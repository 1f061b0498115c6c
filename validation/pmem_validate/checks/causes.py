"""Why a filesystem misses the fast path. The causes are tried from the bottom layer up."""

from __future__ import annotations

from ....plugins.module_utils.base.units import HUGE_PAGE, KIB, SMALL_PAGE, format_size
from ....plugins.module_utils.contracts.causes import Cause
from ....plugins.module_utils.contracts.checks import Result
from ....plugins.module_utils.matching.mountable import reflink_obstacle
from ....plugins.module_utils.model.node import Host, Mount
from .. import mappings
from ..geometry import Geometry
from ..targets import Target
from . import remedies

_DAX_FILESYSTEMS = ("xfs", "ext4", "ext2")
_REMAP = "Copy the data elsewhere, and make the LVM volume or device-mapper device again"


def why_no_dax(target: Target, mount: Mount, geometry: Geometry, host: Host) -> Result | None:
    """None if nothing visible prevents DAX."""
    mode, start = target.namespace.mode, target.volume.start if target.volume else 0
    if mode in ("raw", "sector"):
        remedy = remedies.remake_namespace(target, "mode: fsdax")
        if mode == "sector":
            remedy += " If sector mode is what you want, mount it without the option dax, in /etc/fstab too."
        cause: Cause = "raw-namespace" if mode == "raw" else "sector-namespace"
        return Result("fail", cause, f"a {mode} namespace doesn't support DAX", remedy)
    if not geometry.device_has_dax:
        remedy = (
            f"Put the filesystem directly on {target.namespace.device}, or on a linear or striped device-mapper device."
        )
        return Result("fail", "device-without-dax", f"{target.device} doesn't support DAX", remedy)
    if start % SMALL_PAGE and not (target.stacked and mount.dax):
        return _misaligned_partition(target, start)
    if mount.filesystem not in _DAX_FILESYSTEMS:
        summary = f"{mount.filesystem} doesn't support DAX"
        return Result("fail", "filesystem-without-dax", summary, remedies.reformat(target, mount))
    if geometry.block_size != SMALL_PAGE:
        summary = f"the filesystem's blocks are {format_size(geometry.block_size)}, but DAX needs 4 KiB"
        return Result("fail", "block-size", summary, remedies.reformat(target, mount))
    if gives_dax(mount, geometry):
        return None
    is_on_partition = bool(start) and not target.stacked
    if target.signature and reflink_obstacle(target.signature, host.kernel, is_on_partition):
        where = " on a partition" if is_on_partition else ""
        summary = f"the filesystem has reflink{where}, which Linux {host.kernel} won't mount with the option dax"
        return Result("fail", "reflink", summary, remedies.dax_despite_reflink(mount, host))
    return Result("fail", "mounted-without-dax", "mounted without dax", remedies.mount_with_dax(target, mount))


def gives_dax(mount: Mount, geometry: Geometry) -> bool:
    """By the mount's option, or by the attribute that new files inherit under dax=inode."""
    return mount.dax or (geometry.inherits_dax and "dax=never" not in mount.options)


def rules_out_huge_pages(target: Target, mount: Mount, geometry: Geometry, host: Host) -> Result | None:
    """What can be told without a measurement."""
    of_device, of_allocation = _of_device(target, host), _of_allocation(target, mount, geometry)
    if of_allocation and mount.filesystem != "xfs":  # some kernels' ext4 aligns large files all the same
        summary = (
            "the filesystem has no stripe unit of 2 MiB, so it may get small pages; a run that is not passive "
            "measures that"
        )
        of_allocation = of_allocation._replace(status="warn", summary=summary)
    return of_device or of_allocation


def why_small_pages(target: Target, mount: Mount, geometry: Geometry, host: Host, extents_aligned: bool) -> Result:
    of_device = _of_device(target, host)
    if of_device:
        return of_device
    if extents_aligned and target.stacked:
        return _shifted_mapping(target)
    # Most kernels start even such a namespace's data on a 2 MiB boundary, so it is blamed last.
    if extents_aligned and (target.namespace.align or HUGE_PAGE) < HUGE_PAGE:
        return small_alignment(target)
    if extents_aligned:
        remedy = "Boot a kernel with CONFIG_FS_DAX_PMD."
        return Result(
            "fail", "kernel-small-pages", "the file is aligned to 2 MiB, but the kernel maps it in small pages", remedy
        )
    remedy = (
        f"Free some space in {mount.path}. Removing small files helps most, because huge pages need whole free "
        "ranges of 2 MiB."
    )
    fragmented = Result("fail", "fragmented", "the free space is too fragmented for aligned 2 MiB extents", remedy)
    return _of_allocation(target, mount, geometry) or fragmented


def _of_device(target: Target, host: Host) -> Result | None:
    if not target.stacked:
        start = target.volume.start if target.volume else 0
        return _misaligned_partition(target, start) if start % HUGE_PAGE else None
    layers = mappings.layers_under(target.device)
    for layer in layers:
        if layer.chunk and layer.chunk < HUGE_PAGE:
            summary = f"{layer.name} is striped in chunks of {format_size(layer.chunk)}, smaller than a huge page"
            remedy = f"{_REMAP} with chunks of 2 MiB (LVM: lvcreate --stripesize 2m, on pvcreate --dataalignment 2m)."
            return Result("fail", "mapping-misaligned", summary, remedy)
    if mappings.is_shifted(layers):
        return _shifted_mapping(target)
    for layer in layers:
        if mappings.is_limited_by_requests(layer, host.kernel_version):
            summary = (
                f"max_sectors_kb of the stripe {layer.name} is {layer.largest_request // KIB}, less than a huge page"
            )
            return Result("fail", "max-sectors", summary, remedies.allow_large_requests(layer))
    return None


def _of_allocation(target: Target, mount: Mount, geometry: Geometry) -> Result | None:
    if not geometry.stripe_unit or geometry.stripe_unit % HUGE_PAGE:
        has = f"a stripe unit of {format_size(geometry.stripe_unit)}" if geometry.stripe_unit else "no stripe unit"
        remedy = f"It needs a stripe unit of 2 MiB. {remedies.add_stripe_unit(target, mount)}"
        return Result("fail", "stripe-unit", f"the filesystem has {has}, so files aren't aligned to 2 MiB", remedy)
    if "noalign" in mount.options:
        command = remedies.mount_afresh(target, mount, dax=True)
        remedy = f"Run `{command}`, and remove noalign from /etc/fstab and mount_options."
        return Result("fail", "mounted-noalign", "mounted with noalign, which ignores the stripe unit", remedy)
    return None


def small_alignment(target: Target) -> Result:
    remedy = remedies.remake_namespace(target, "align: 2MiB")
    remedy += " If small pages are what you want, declare align: 4KiB."
    return Result("fail", "namespace-alignment", "the namespace is aligned to 4 KiB", remedy)


def no_synchronous_faults() -> Result:
    remedy = "Use an NVDIMM, which the CPU can flush by itself. virtio-pmem can't do that."
    return Result(
        "fail",
        "no-map-sync",
        "the kernel refuses MAP_SYNC, so writes to a mapped file are safe from a power cut only after fsync",
        remedy,
    )


def _shifted_mapping(target: Target) -> Result:
    remedy = f"{_REMAP}, at offsets that are multiples of 2 MiB (LVM: pvcreate --dataalignment 2m)."
    return Result(
        "fail", "mapping-misaligned", f"{target.device} is not aligned to 2 MiB on the namespace below it", remedy
    )


def _misaligned_partition(target: Target, start: int) -> Result:
    remedy = (
        f"Copy the data elsewhere, then make the filesystem again on the whole of {target.namespace.device}, "
        "or on a partition that starts at a multiple of 2 MiB (sector 4096)."
    )
    return Result("fail", "partition-misaligned", f"the partition starts at {format_size(start)}", remedy)
