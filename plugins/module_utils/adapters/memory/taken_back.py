"""Notes on system RAM that has become a devdax behind daxready's back. It may hold data, which no boot may overwrite.

udev writes the note as the kernel lets go of the device, with no lock and no Python, since a crash may follow at once.
The boot program follows, and breaks the seal, which says the same on the media.
"""

from __future__ import annotations

import os

from ...base.atomic import remove_file, replace_text
from ...base.files import list_directory
from ...model.boot import RamSettings
from ...model.paths import BOOT_PROGRAM, BOOT_SETTINGS
from ...model.ram import with_mark
from ..nvdimm import dax_lookup
from . import memory_blocks

_DIRECTORY, _PREFIX = os.path.dirname(BOOT_SETTINGS), "not-ram."
_NOTE = f"{_DIRECTORY}/{_PREFIX}"
_WATCHING = "/run/daxready-ram-watched"  # every boot begins with a devdax, which says nothing
RULE = (
    "# Written by daxready, which undoes any change. No boot makes RAM of a device that has been a devdax since.\n"
    'ACTION=="bind|unbind", SUBSYSTEM=="dax", ATTRS{uuid}=="?*", '
    f'TEST=="{_WATCHING}", TEST!="/sys/bus/dax/drivers/kmem/%k", ENV{{DAXREADY_NOTE}}="{_NOTE}$attr{{uuid}}", '
    f"""RUN+="/bin/sh -c 'touch $env{{DAXREADY_NOTE}} && sync $env{{DAXREADY_NOTE}} {_DIRECTORY}'", """
    f'RUN+="/usr/bin/systemd-run --quiet --no-block --collect {BOOT_PROGRAM} ram --stop"\n'
)


def applied_to(ram: RamSettings) -> RamSettings:
    noted = {with_mark(uuid, None) for uuid in _noted()}
    return ram._replace(
        namespaces=tuple(n._replace(at_boot=n.at_boot and with_mark(n.uuid, None) not in noted) for n in ram.namespaces)
    )


def watch(settings: RamSettings) -> None:
    """Has udev watch from now on, and notes what is a devdax already."""
    if settings.has_work and not os.path.exists(_WATCHING):
        replace_text(_WATCHING, "", durable=False)
    for listed in settings.namespaces:
        dev = listed.at_boot and dax_lookup.device_with(listed.uuids)
        if dev and not memory_blocks.read_device(dev).is_ram:
            replace_text(_NOTE + listed.uuid, "")


def start_anew(stored: RamSettings) -> None:
    """A run has stored these settings, with the notes that it saw worked in."""
    watch(stored)
    for uuid in _noted():
        dev = dax_lookup.device_with({uuid, with_mark(uuid, "ram")})
        is_at_boot = any(each.at_boot and uuid in each.uuids for each in stored.namespaces)
        if not is_at_boot or (dev and memory_blocks.read_device(dev).is_ram):
            remove_file(_NOTE + uuid)


def _noted() -> set[str]:
    return {name[len(_PREFIX) :] for name in list_directory(_DIRECTORY) if name.startswith(_PREFIX)}
