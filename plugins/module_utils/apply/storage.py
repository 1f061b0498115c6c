"""Carries out the steps that change labels, namespaces and what they hold."""

from __future__ import annotations

from contextlib import contextmanager
from typing import Iterator

from ..adapters import blocks, mkfs, mounts, ndctl, reader, state, sysfs
from ..adapters.usage import Usage
from ..base.errors import NodeError
from ..layout import naming
from ..model.contents import is_blank, users_of
from ..model.identity import filesystem_uuid, uuids_of
from ..model.node import Namespace, Region
from ..model.record import Released, without_extent
from ..planner.actions import Convert, Create, Destroy, Enable, Finish, Format, InitialiseLabels
from . import erasing


@contextmanager
def _noted_as_begun(*keys: str) -> Iterator[None]:
    """The note stays if the work fails or is killed, which tells the next run that the debris is daxready's."""
    state.update_record(lambda r: r._replace(formatting=tuple(sorted({*r.formatting, *keys}))))
    yield
    state.update_record(lambda r: r._replace(formatting=tuple(key for key in r.formatting if key not in keys)))


def _look_again(namespace: Namespace) -> Namespace:
    """Right before a write: time has passed since the plan, and ndctl doesn't look for users."""
    mount_table = mounts.read()
    now = reader.with_contents(sysfs.complete_namespace(namespace, None), mount_table, Usage(mount_table))
    users = [*users_of(now), *(f"the mount at {mount.path}" for mount in now.mounts)]
    if users:
        raise NodeError(f"{namespace.title} is in use by {', '.join(users)}. Stop that, and run again.")
    if (now.label_uuid, now.name) != (namespace.label_uuid, namespace.name):
        raise NodeError(f"{namespace.dev} was changed by someone else during this run. Run again.")
    return now


def _still_blank(namespace: Namespace) -> None:
    if not is_blank(_look_again(namespace)):
        raise NodeError(f"{namespace.title} was written to during this run, and is left alone. Run again.")


def initialise_labels(action: InitialiseLabels) -> None:
    _require_blank_label_less(action.regions)
    with _noted_as_begun(*(region.key for region in action.regions)):
        ndctl.initialise_labels(action.regions)


def _require_blank_label_less(planned: tuple[Region, ...]) -> list[Namespace]:
    devs = {region.dev for region in planned}
    found = [n for r in reader.read_topology()[1] if r.dev in devs and r.labels != "present" for n in r.namespaces]
    for namespace in found:
        _still_blank(namespace)
    return found


def create(action: Create) -> None:
    made = ndctl.create_namespace(action.region, naming.unfinished_name(action.name), action.size, *action.shape)
    finish(Finish(action.region, made, action.name))


def finish(action: Finish) -> None:
    dev = action.namespace.dev
    _take_over_space(action.region, action.namespace)
    ndctl.disable_namespace(dev)
    sysfs.rename_namespace(dev, action.name)
    ndctl.enable_namespace(dev)


def convert(action: Convert) -> None:
    for raw in _require_blank_label_less((action.region,)):
        _take_over_space(action.region, ndctl.convert_namespace(raw, *action.shape))


def _take_over_space(region: Region, made: Namespace) -> None:
    """Completes an earlier erase for the new geometry. Anything else that shows through is left as it is."""
    released = state.read_record().released
    namespace = sysfs.complete_namespace(made, region.address)
    start = namespace.start or 0
    remaining = without_extent(released, region.key, start, start + namespace.size)
    if remaining == released:
        return
    namespace = reader.with_contents(namespace, (), None)
    if not is_blank(namespace) and erasing.is_given_up(region, namespace, released):
        _erase_volumes(namespace)
    state.update_record(lambda record: record._replace(released=remaining))


def enable(action: Enable) -> None:
    sysfs.force_raw(action.namespace.dev, False)
    ndctl.enable_namespace(action.namespace.dev)


def destroy(action: Destroy) -> None:
    region, namespace = action.region, action.namespace
    if action.wipe and not action.consent:
        _still_blank(namespace)
    else:
        _look_again(namespace)
    if action.wipe:
        _erase_raw(namespace, action.wipe)
        if namespace.start is not None:
            extent = Released(
                region.key, namespace.start, namespace.start + namespace.size, (*sorted(uuids_of(namespace)),)
            )
            state.update_record(lambda record: record._replace(released=(*record.released, extent)))
    if region.labels == "present":
        ndctl.destroy_namespace(namespace.dev)
    else:
        ndctl.enable_namespace(namespace.dev)


def _erase_raw(namespace: Namespace, wipe: str) -> None:
    """Beneath the mode: a devdax can't be written to, and writing to a sector device leaves the old blocks behind."""
    if namespace.enabled:
        ndctl.disable_namespace(namespace.dev)
    sysfs.force_raw(namespace.dev, True)
    try:
        ndctl.enable_namespace(namespace.dev)
        blocks.zero_ranges(sysfs.raw_device(namespace.dev), erasing.raw_ranges(namespace, wipe))
        ndctl.disable_namespace(namespace.dev)
    finally:
        sysfs.force_raw(namespace.dev, False)


def _erase_volumes(namespace: Namespace) -> None:
    whole = namespace.volumes[0]
    blocks.zero_ranges(whole.device, [span for volume in namespace.volumes for span in erasing.volume_ranges(volume)])
    if len(namespace.volumes) > 1:
        blocks.forget_partitions(whole.device)


def make_filesystem(action: Format) -> None:
    namespace = _look_again(action.namespace)
    if not action.consent and namespace.volumes != action.namespace.volumes:
        raise NodeError(f"{action.name} was written to during this run, and is left alone. Run again.")
    if not namespace.uuid:
        raise NodeError(f"{action.name} has no UUID from which to derive its filesystem's")
    with _noted_as_begun(namespace.uuid):
        if not is_blank(namespace):
            _erase_volumes(namespace)
        if action.filesystem != "none":
            mkfs.make(action.filesystem, namespace.volumes[0].device, filesystem_uuid(namespace.uuid))
