"""Why a filesystem misses the fast path, and what brings it back. The causes are tried from the bottom layer up."""

from __future__ import annotations

import re
from shlex import quote

from ....plugins.module_utils.base.units import HUGE_PAGE, SMALL_PAGE, format_size
from ....plugins.module_utils.contracts.causes import Cause
from ....plugins.module_utils.contracts.checks import Result
from ....plugins.module_utils.layout import recipe
from ....plugins.module_utils.layout.values import is_consent_name
from ....plugins.module_utils.model.node import Mount, asks_for_dax
from ..geometry import Geometry
from ..targets import Target

_DAX_FILESYSTEMS = ("xfs", "ext4", "ext2")
_FORCE = {"xfs": "-f", "ext4": "-F"}  # the recipe never overwrites a filesystem, and a remedy has to
_STRIPE_BLOCKS = HUGE_PAGE // SMALL_PAGE


def why_no_dax(target: Target, mount: Mount, geometry: Geometry, kernel: str) -> Result | None:
    """None if nothing that can be seen stands in the way."""
    mode, start = target.namespace.mode, target.volume.start if target.volume else 0
    if mode in ("raw", "sector"):
        remedy = remake_namespace(target, "mode: fsdax")
        if mode == "sector":
            remedy += " If sector mode is what you want, mount it without the option dax, in /etc/fstab too."
        cause: Cause = "raw-namespace" if mode == "raw" else "sector-namespace"
        return Result("fail", cause, f"a {mode} namespace can't do DAX", remedy)
    if not geometry.device_has_dax:
        remedy = f"Put the filesystem directly on {target.namespace.device}, or on a linear or striped mapping."
        return Result("fail", "device-without-dax", f"{target.device} doesn't pass DAX through", remedy)
    if start % SMALL_PAGE:
        return _misaligned_partition(target, start)
    if mount.filesystem not in _DAX_FILESYSTEMS:
        return Result("fail", "filesystem-without-dax", f"{mount.filesystem} has no DAX", _reformat(target, mount))
    if geometry.block_size != SMALL_PAGE:
        summary = f"the filesystem's blocks are {format_size(geometry.block_size)}, and DAX needs 4 KiB"
        return Result("fail", "block-size", summary, _reformat(target, mount))
    signature = target.volume.signature if target.volume else None
    if not mount.dax and signature and signature.reflink and _major_version(kernel) < 6:
        remedy = "Boot Linux 6.0 or later and mount it with dax, or move the data to an XFS made with -m reflink=0."
        return Result("fail", "reflink", f"the filesystem has reflink, which Linux {kernel} won't mix with DAX", remedy)
    if not mount.dax and (not geometry.inherits_dax or "dax=never" in mount.options):
        return Result("fail", "mounted-without-dax", "mounted without dax", _mount_with_dax(target, mount))
    return None


def why_small_pages(target: Target, mount: Mount, geometry: Geometry, extents_aligned: bool) -> Result:
    start = target.volume.start if target.volume else 0
    if start % HUGE_PAGE:
        return _misaligned_partition(target, start)
    if extents_aligned and target.stacked:
        remedy = "Make the mapping again with its offsets and chunks multiples of 2 MiB (LVM: --dataalignment 2m)."
        return Result("fail", "mapping-misaligned", f"{target.device} doesn't keep 2 MiB boundaries", remedy)
    # Most kernels start even such a namespace's data on a 2 MiB boundary, so it is blamed last.
    if extents_aligned and (target.namespace.align or HUGE_PAGE) < HUGE_PAGE:
        return small_alignment(target)
    if extents_aligned:
        remedy = "Boot a kernel with CONFIG_FS_DAX_PMD."
        return Result("fail", "kernel-small-pages", "the file is aligned, and the kernel maps small pages", remedy)
    if not geometry.stripe_unit or geometry.stripe_unit % HUGE_PAGE:
        has = f"a stripe unit of {format_size(geometry.stripe_unit)}" if geometry.stripe_unit else "no stripe unit"
        remedy = f"It needs a stripe unit of 2 MiB. {_add_stripe_unit(target, mount)}"
        return Result("fail", "stripe-unit", f"the filesystem has {has}, so files aren't aligned to 2 MiB", remedy)
    if "noalign" in mount.options:
        remedy = f"Run `{_remount(target, mount)}`, and take noalign out of /etc/fstab."
        return Result("fail", "mounted-noalign", "mounted with noalign, which ignores the stripe unit", remedy)
    remedy = f"Free space in {mount.path}, above all by removing small files, so that whole 2 MiB ranges come free."
    return Result("fail", "fragmented", "the free space is too fragmented for aligned 2 MiB extents", remedy)


def small_alignment(target: Target) -> Result:
    remedy = f"{remake_namespace(target, 'align: 2MiB')} If small pages are what you want, declare align: 4KiB."
    return Result("fail", "namespace-alignment", "the namespace is aligned to 4 KiB", remedy)


def no_synchronous_faults() -> Result:
    remedy = "Give the machine an NVDIMM that the CPU can flush by itself; virtio-pmem is not one."
    return Result("fail", "no-map-sync", "MAP_SYNC is refused, so stores last only after fsync", remedy)


def remake_namespace(target: Target, key: str) -> str:
    namespace = target.namespace
    consent = namespace.name if is_consent_name(namespace.name) else namespace.uuid or "all"
    return (
        f"Making the namespace again erases it: copy its data elsewhere, declare it with {key}, "
        f"and run site.yml with pmem_allow_destroy: [{consent}]."
    )


def _major_version(kernel: str) -> int:
    number = re.match(r"\d+", kernel)
    return int(number[0]) if number else 0


def _misaligned_partition(target: Target, start: int) -> Result:
    remedy = (
        f"Copy the data elsewhere, then make the filesystem again on the whole of {target.namespace.device}, "
        "or on a partition that starts at a multiple of 2 MiB (sector 4096)."
    )
    return Result("fail", "partition-misaligned", f"the partition starts at {format_size(start)}", remedy)


def _remount(target: Target, mount: Mount) -> str:
    """DAX can't be turned on by `mount -o remount`. Options that the operator chose are kept."""
    dropped = ("dax", "noalign", "seclabel", "attr2")
    kept = [option for option in mount.options if option.partition("=")[0] not in dropped]
    path, options = quote(mount.path), quote(",".join([*kept, "dax"]))
    return f"umount {path} && mount -o {options} {_source(target)} {path}"


def _mount_with_dax(target: Target, mount: Mount) -> str:
    path, entry = quote(mount.path), target.boot_entry
    if entry and entry.device == target.device and asks_for_dax(entry.options):
        return f"Stop what uses it, then run `umount {path} && mount {path}`."
    return f"Stop what uses it, then run `{_remount(target, mount)}`, and put dax among its options in /etc/fstab."


def _uuid(target: Target) -> str | None:
    signature = target.volume.signature if target.volume and not target.stacked else None
    return signature.uuid if signature and re.fullmatch(r"[0-9a-f-]{36}", signature.uuid or "") else None


def _source(target: Target) -> str:
    """By UUID where possible: a certificate may be read after a reboot has renumbered the devices."""
    return f"/dev/disk/by-uuid/{_uuid(target)}" if _uuid(target) else quote(target.device)


def _add_stripe_unit(target: Target, mount: Mount) -> str:
    if mount.filesystem != "ext4":
        return _reformat(target, mount)
    tune = f"tune2fs -E stride={_STRIPE_BLOCKS},stripe_width={_STRIPE_BLOCKS} {_source(target)}"
    return f"Run `{tune} && mount -o remount,stripe={_STRIPE_BLOCKS} {quote(mount.path)}`."


def _reformat(target: Target, mount: Mount) -> str:
    lead = "Making the filesystem again erases it: copy its data elsewhere, then"
    uuid = _uuid(target)
    if not uuid:
        return f"{lead} run {_forced_mkfs('xfs', 'DEVICE', None)}, and mount it with dax."
    # The link goes away while mkfs works, and the same UUID keeps /etc/fstab valid.
    filesystem = mount.filesystem if mount.filesystem in _FORCE else "xfs"
    path, device = quote(mount.path), '"$device"'
    steps = (
        f"device=$(realpath -e {_source(target)})",
        f"umount {path}",
        _forced_mkfs(filesystem, device, uuid),
        f"mount -o {','.join(recipe.ALWAYS)},dax {device} {path}",
    )
    return f"{lead} run `{' && '.join(steps)}`."


def _forced_mkfs(filesystem: str, device: str, uuid: str | None) -> str:
    tool, *arguments = recipe.mkfs_command(filesystem, device, uuid)
    return " ".join([tool, _FORCE[filesystem], *arguments])
