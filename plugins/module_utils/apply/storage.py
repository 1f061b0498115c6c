"""Carries out the steps that change labels, namespaces and what they hold. The gate has admitted each of them."""

from __future__ import annotations

import os
from contextlib import contextmanager
from typing import Any, Callable, Iterator, Mapping

from ..adapters import state
from ..adapters.block import blocks, dax_contents, mkfs
from ..adapters.memory import system_ram
from ..adapters.nvdimm import info_block, ndctl, sysfs
from ..base.errors import NodeError
from ..layout import naming
from ..model.contents import looks_blank
from ..model.identity import filesystem_uuid, stamped, uuids_of
from ..model.node import Namespace, Region, Volume
from ..model.record import Released
from ..planner.namespaces.actions import (
    Convert,
    Create,
    Destroy,
    Enable,
    EnableRegion,
    Finish,
    Format,
    InitialiseLabels,
)
from ..planner.permits import claims
from ..planner.ram.ram_actions import Reenable, ZeroPages
from . import erasing, evidence, ram, zeroing


@contextmanager
def _noted_as_begun(*keys: str) -> Iterator[None]:
    """The note stays if the work fails or is killed, which tells the next run what kind of debris to expect."""
    state.RECORD.update(lambda r: r._replace(formatting=tuple(sorted({*r.formatting, *keys}))))
    yield
    state.RECORD.update(lambda r: r._replace(formatting=tuple(key for key in r.formatting if key not in keys)))


def initialise_labels(action: InitialiseLabels) -> None:
    with _noted_as_begun(*(region.key for region in action.regions)):
        ndctl.initialise_labels(action.regions)


def create(action: Create) -> None:
    uuid = stamped(ndctl.new_uuid(), action.region.stamp)
    _note_created(uuid)
    made = ndctl.create_namespace(action.region, naming.unfinished_name(action.name), uuid, action.size, *action.shape)
    _rename(made, action.name)
    _begin_watching(made, action)


def finish(action: Finish) -> None:
    _rename(action.namespace, action.name)


def convert(action: Convert) -> None:
    (old,) = action.region.namespaces
    sysfs.force_raw(old.dev, False)  # a killed erase leaves it set
    _note_created(action.region.key)  # until its UUID is known
    made = ndctl.convert_namespace(old, *action.shape)
    if made.uuid and made.mode != "sector":
        made = made._replace(info_uuid=stamped(ndctl.new_uuid(), action.mark))
        info_block.replace_uuid(made, str(made.info_uuid))
    if not made.uuid:
        raise NodeError(f"ndctl gave {made.dev} no UUID")
    _note_created(made.uuid)
    _begin_watching(made, action)


def _note_created(uuid: str) -> None:
    state.RECORD.update(lambda record: record._replace(created=(*record.created, uuid)))


def _rename(namespace: Namespace, name: str) -> None:
    ndctl.disable_namespace(namespace.dev)
    sysfs.rename_namespace(namespace.dev, name)
    ndctl.enable_namespace(namespace.dev)


def _begin_watching(made: Namespace, action: Create | Convert) -> None:
    if made.mode != "devdax":  # stores to a mapping aren't counted
        evidence.note_own_write(sysfs.complete_namespace(made, None))
    elif action.for_ram:
        _close_if_unused(action.region, sysfs.complete_namespace(made, action.region.address))


def _close_if_unused(region: Region, made: Namespace) -> None:
    """Nobody can write to a devdax that has no driver. If old data shows on it, the planner asks for consent."""
    if not made.device or region.is_damaged_in(made):
        return
    volume = Volume(made.device, made.usable, written_samples=dax_contents.written_samples(made.device, made.usable))
    if claims.shows_only_leftovers(state.RECORD.read(), region, made, volume):
        system_ram.close_device(os.path.basename(made.device))
        evidence.note_closed(made)


def enable(action: Enable) -> None:
    ndctl.disable_namespace(action.namespace.dev)  # a kill may have left it half disabled
    ndctl.disable_namespace(action.namespace.dev)  # one whose mode was half set up can't be enabled otherwise
    sysfs.force_raw(action.namespace.dev, False)
    ndctl.enable_namespace(action.namespace.dev)


def enable_region(action: EnableRegion) -> None:
    ndctl.enable_region(action.region.dev)


def destroy(action: Destroy) -> None:
    region, namespace = action.region, action.namespace
    with zeroing.beneath_mode(namespace) as raw:
        if action.wipe != "zero":
            blocks.zero_ranges(str(raw.device), erasing.raw_ranges(namespace))
        elif action.permit.consent:
            zeroing.zero_with_notice(raw)
        else:
            # Its permit rests on what it showed, so a second call could not get another.
            with zeroing.pausing_after(None):
                zeroing.zero_block_device(raw)
    if action.wipe == "zero":
        ram.forget(region, namespace)
    if region.labels != "present":
        ndctl.enable_namespace(namespace.dev)
        # The region's key now stands for the empty namespace that has taken its place.
        state.RECORD.update(lambda r: r._replace(removing={k: v for k, v in r.removing.items() if k != region.key}))
        return
    if namespace.start is not None:
        end = namespace.start + namespace.size
        extent = Released(region.key, namespace.start, end, tuple(sorted(uuids_of(namespace))))
        state.RECORD.update(lambda record: record._replace(released=(*record.released, extent)))
    ndctl.destroy_namespace(namespace.dev)


def zero_pages(action: ZeroPages) -> None:
    """Through the raw block device, which flushes the CPU's caches as a mapping can't. The info block stays."""
    namespace, uuid = action.namespace, action.namespace.uuid or ""
    if namespace.name != action.name:  # a raw namespace hides the UUID by which its entry may name it
        state.RECORD.update(lambda record: record._replace(adopted={**record.adopted, action.name: uuid}))
    with _noted_as_begun(uuid):
        zeroing.zero_beneath_mode(namespace)
        ram.forget(action.region, namespace)
        ndctl.enable_namespace(namespace.dev)


def reenable(action: Reenable) -> None:
    namespace = action.namespace
    enable(Enable(namespace))
    state.RECORD.update(lambda r: r._replace(formatting=tuple(key for key in r.formatting if key != namespace.uuid)))


def make_filesystem(action: Format) -> None:
    namespace, consent = action.namespace, action.permit.consent
    uuid = namespace.uuid
    if not uuid:
        raise NodeError(f"{action.name} has no UUID from which to derive its filesystem's")
    if consent:
        state.RECORD.update(lambda record: record._replace(reformatting={**record.reformatting, uuid: consent}))
    with _noted_as_begun(uuid):
        try:
            # With consent, the gate has not compared the contents with the plan's.
            if consent or not looks_blank(namespace):
                _erase_volumes(namespace)
            if action.filesystem != "none":
                mkfs.make(action.filesystem, namespace.volumes[0].device, filesystem_uuid(uuid))
        except (NodeError, OSError):
            evidence.note_own_write(namespace)
            raise
    evidence.end(namespace)


def _erase_volumes(namespace: Namespace) -> None:
    whole = namespace.volumes[0]
    blocks.zero_ranges(whole.device, [span for volume in namespace.volumes for span in erasing.volume_ranges(volume)])
    if len(namespace.volumes) > 1:
        blocks.forget_partitions(whole.device)


HANDLERS: Mapping[type, Callable[[Any], None]] = {
    InitialiseLabels: initialise_labels,
    Create: create,
    Finish: finish,
    Convert: convert,
    Enable: enable,
    EnableRegion: enable_region,
    ZeroPages: zero_pages,
    Reenable: reenable,
}
