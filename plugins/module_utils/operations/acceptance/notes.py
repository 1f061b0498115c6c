"""What has to be remembered across the reboot. It is kept on the root disk, not on the memory under test."""

from __future__ import annotations

import time
from typing import Any, Mapping, NamedTuple, Sequence, Tuple

from ...base.fields import Fields
from ...base.stored import StoredFile
from ...contracts.acceptance import NOTES as PATH
from ...contracts.checks import STATUSES, Result
from ...model.node import Node
from . import timer

_KEPT_SECONDS = 7 * 24 * 3600  # a test that isn't finished by then is given up
Found = Tuple[str, Result]  # a target's title, and one thing that was seen of it


class Pattern(NamedTuple):
    """Random bytes in a file, or at the start of a devdax."""

    title: str  # the mount point, or the namespace's name
    namespace: str  # identity.lasting_id
    region: str  # Region.key
    seed: str
    file_id: str | None = None  # only for a file
    original: str | None = None  # only for a devdax: what the pattern replaced, in hexadecimal

    @property
    def file_name(self) -> str:
        return f".daxready-acceptance-{self.seed[:16]}"


class MountState(NamedTuple):
    path: str
    namespace: str
    manner: str  # such as "xfs, with DAX, writable"
    owner: str | None
    birth: float | None = None  # of the filesystem


class DeviceState(NamedTuple):
    title: str
    namespace: str
    mode: str
    links: Sequence[str]
    owner: str | None
    info_uuid: str | None = None


class SetUp(NamedTuple):
    """System RAM or a CXL region. The kernel forgets both at a boot."""

    kind: str  # ram or cxl
    identity: str  # lasts through a boot
    title: str
    description: str


class Snapshot(NamedTuple):
    mounts: Sequence[MountState]
    devices: Sequence[DeviceState]
    dirty_shutdowns: Mapping[str, int | None]  # by module
    set_ups: Sequence[SetUp] = ()
    layout: str | None = None  # as the node record has it


class Trial(NamedTuple):
    """One acceptance test, from the moment when all its patterns are stored until its certificate."""

    boot_id: str
    stored_at: float
    deferred: bool
    seeds: Mapping[str, str]  # each pattern's seed -> its target
    before: Snapshot
    found: Sequence[Found] | None = None  # once the node has been looked at after the reboot

    def has_rebooted(self, node: Node) -> bool:
        return node.host.boot_id not in (self.boot_id, "")


class Notes(NamedTuple):
    trial: Trial | None = None
    scratch: tuple[Pattern, ...] = ()  # all that may still be on the media, that of earlier trials too

    @property
    def current_trial(self) -> Trial | None:
        return self.trial if self.trial and time.time() - self.trial.stored_at < _KEPT_SECONDS else None


def _decode(fields: Fields) -> Notes:
    """Each NamedTuple is stored as the list of its values."""
    stored = fields.as_stored()
    patterns = tuple(Pattern(*values) for values in stored["scratch"])
    for pattern in patterns:
        if not bytes.fromhex(pattern.seed) or (pattern.file_id is None) == (pattern.original is None):
            raise ValueError(f"its entry for {pattern.title} is damaged")
    return Notes(None if stored["trial"] is None else _trial(stored["trial"]), patterns)


def _trial(values: Sequence[Any]) -> Trial:
    stored = Trial(*values)
    fields, before = Fields(stored._asdict(), "the test"), Snapshot(*stored.before)
    found = None if stored.found is None else [(target, Result(*result)) for target, result in stored.found]
    if any(result.status not in STATUSES for _target, result in found or ()):
        raise ValueError("it holds an unknown status")
    before = before._replace(
        mounts=[MountState(*each) for each in before.mounts],
        devices=[DeviceState(*each) for each in before.devices],
        dirty_shutdowns={**before.dirty_shutdowns},
        set_ups=[SetUp(*each) for each in before.set_ups],
    )
    seeds = fields.texts_by_name("seeds")
    return Trial(fields.text("boot_id"), float(stored.stored_at), fields.flag("deferred"), seeds, before, found)


_REMEDY = "Remove it, and any file named .daxready-acceptance-* at the top of a mount."
# Only root may read it, since it holds bytes of a device.
NOTES = StoredFile(PATH, 1, _decode, Notes(), _REMEDY, encode=Notes._asdict, mode=0o600)


def keep(notes: Notes) -> None:
    """With the last note, the timer goes too."""
    if notes == Notes():
        timer.remove()  # first: once the notes are gone, no other run would remove it
    NOTES.write(notes)
