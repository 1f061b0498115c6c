"""Clears media errors by writing zeros over them through the kernel's driver, which has the platform clear each one.

`ndctl clear-errors` is not used: it takes every error, recorded or not, and leaves the contents undefined.
"""

from __future__ import annotations

import time
from typing import Sequence

from ...adapters import reader
from ...adapters.block import blocks, filesystem_check, udev
from ...adapters.host.usage import Usage
from ...adapters.mounts import mounts
from ...adapters.nvdimm import ndctl, sysfs
from ...apply.gate import require_nobody_holds
from ...base.errors import NodeError
from ...base.files import BOOT_ID, read_attribute
from ...model.contents import users_of
from ...model.damage import LOSING_KINDS, LostData, Span, bad_spans, inside, listed_by_region, outside
from ...model.node import Namespace, Region, Volume
from ...model.options import split
from . import notes
from .notes import TakenDown, Unfinished
from .planning import Clear


class NeedsRepair(NodeError):
    """A filesystem has lost metadata, and stays unmounted."""

    def __init__(self, device: str, taken: TakenDown) -> None:
        super().__init__(f"The filesystem on {device} is damaged, so it was not mounted at {taken.path} again.")
        command = filesystem_check.REPAIR_COMMANDS[taken.filesystem]
        self.remedy = f"Run `{command} {device}`, which may lose more files. Then run repair.yml again."


def clear(step: Clear) -> None:
    if not step.permit.covers(step.loss):
        raise NodeError(f"there is no permit to clear the errors of {step.damage.name}")
    namespace = step.namespace
    taken = tuple(_taken_down(volume, step) for volume in namespace.volumes if volume.mounts)
    work = Unfinished(read_attribute(BOOT_ID) or "", namespace.dev, namespace.label_uuid, namespace.mode, taken)
    notes.update(unfinished=work)
    try:
        for mount in taken:
            mounts.unmount(mount.path)
        _write_zeros(step)
    except (NodeError, OSError) as error:
        try:
            put_back()
        except (NodeError, OSError) as second:
            raise NodeError(f"{error} {namespace.title} could not be restored either: {second}") from error
        raise
    put_back()
    if inside(step.damage.spans, bad_spans(*_read_again(namespace.dev))):
        raise NodeError(
            f"The media errors of {step.damage.name} were overwritten, but the kernel still lists them. Replace the "
            "DIMM."
        )


def _taken_down(volume: Volume, step: Clear) -> TakenDown:
    mount, place = volume.mounts[0], [Span(volume.start, volume.start + volume.size)]
    may_lose_metadata = inside([hit.span for hit in step.damage.hits if hit.kind in ("metadata", "unknown")], place)
    needs_check = bool(may_lose_metadata) and mount.filesystem in filesystem_check.REPAIR_COMMANDS
    return TakenDown(volume.start, mount.path, mount.filesystem, ",".join(mount.options), needs_check)


def _write_zeros(step: Clear) -> None:
    region, namespace = _read_again(step.namespace.dev)
    planned = step.namespace
    if (namespace.label_uuid, namespace.info_uuid) != (planned.label_uuid, planned.info_uuid):
        raise NodeError(f"{planned.dev} was changed by someone else during this run. Run again.")
    _require_idle(namespace)
    # Any write clears an error, the unmount's too. What has been written since the record is good data.
    damage = step.damage.cut_to(bad_spans(region, namespace))
    lost = damage._replace(hits=tuple(hit for hit in damage.hits if hit.kind in LOSING_KINDS))
    if lost.hits:
        loss = LostData(ndctl.new_uuid(), time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()), lost)
        notes.update(losses=(*notes.read().losses, loss))
    spans = damage.spans
    if not spans:
        return
    on_device = inside(listed_by_region(region, namespace), [Span(0, namespace.usable)])
    if namespace.volumes and not outside(spans, on_device):
        _zero(namespace.volumes[0].device, spans)
    else:
        _zero_beneath_mode(namespace, [span.moved(namespace.data_offset) for span in spans])


def _zero(device: str, spans: Sequence[Span]) -> None:
    try:
        blocks.zero_ranges(device, [(span.start, span.length) for span in spans])
    except OSError as error:
        raise NodeError(
            f"The errors on {device} could not be cleared: {error.strerror}. See `dmesg`. If the platform can't "
            "clear them, copy the data to another place and replace the DIMM."
        ) from error


def _zero_beneath_mode(namespace: Namespace, spans: Sequence[Span]) -> None:
    """For a devdax, for metadata, and for errors that only the block device lists: enabling reads the list anew."""
    ndctl.disable_namespace(namespace.dev)
    try:
        sysfs.force_raw(namespace.dev, True)
        ndctl.enable_namespace(namespace.dev)
    finally:
        sysfs.force_raw(namespace.dev, False)
    udev.settle()
    _zero(sysfs.raw_device(namespace.dev), spans)


def _read_again(dev: str) -> tuple[Region, Namespace]:
    for region in reader.read_topology()[1]:
        for namespace in region.namespaces:
            if namespace.dev == dev:
                table = mounts.read()
                return region, reader.with_contents(namespace, table, Usage(table))
    raise NodeError(f"{dev} was removed by someone else during this run.")


def _require_idle(namespace: Namespace) -> None:
    users = [*users_of(namespace), *(f"the mount at {mount.path}" for mount in namespace.mounts)]
    if users:
        raise NodeError(f"{namespace.title} is in use by {', '.join(users)}. Stop that, and run again.")


def is_unfinished() -> bool:
    work = notes.read().unfinished
    return bool(work and work.boot_id == read_attribute(BOOT_ID))


def put_back() -> None:
    """Restores a namespace's mode and mounts: after the clearing, a failure, or a killed run."""
    work = notes.read().unfinished
    if work and is_unfinished() and sysfs.device_names(work.dev):
        namespace = _read_again(work.dev)[1]
        if namespace.label_uuid == work.label_uuid:
            _mount_again(_with_its_mode(namespace, work.mode), work.mounts)
    notes.update(unfinished=None)


def _with_its_mode(namespace: Namespace, mode: str) -> Namespace:
    if namespace.enabled and (namespace.mode == mode or namespace.mode != "raw"):
        return namespace
    if namespace.enabled:
        _require_idle(namespace)
        ndctl.disable_namespace(namespace.dev)
    sysfs.force_raw(namespace.dev, False)
    ndctl.enable_namespace(namespace.dev)
    udev.settle()
    return _read_again(namespace.dev)[1]


def _mount_again(namespace: Namespace, taken_down: Sequence[TakenDown]) -> None:
    problems: list[NeedsRepair] = []
    for taken in taken_down:
        volume = next((v for v in reversed(namespace.volumes) if v.start == taken.start), None)
        if not volume:
            notes.update(unfinished=None)  # no later run could finish it
            raise NodeError(
                f"The partition of {namespace.title} that was mounted at {taken.path} is gone. "
                "Write its partition table again, and mount it."
            )
        if volume.mounts:  # the unmount failed, or somebody was quicker
            continue
        require_nobody_holds(namespace, volume.device, Usage(mounts.read()))
        if taken.needs_check and not filesystem_check.is_sound(taken.filesystem, volume.device):
            problems.append(NeedsRepair(volume.device, taken))
        elif not mounts.is_mounted(taken.path):
            mounts.mount(volume.device, taken.path, taken.filesystem, split(taken.options))
    if problems:
        raise problems[0]
