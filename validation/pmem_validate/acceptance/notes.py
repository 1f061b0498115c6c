"""What has to be remembered across the reboot. It is kept on the root disk, not on the memory under test."""

from __future__ import annotations

import json
import os
from typing import Any, Mapping, NamedTuple, Sequence

from ....plugins.module_utils.base.atomic import remove_file, replace_file
from ....plugins.module_utils.base.errors import NodeError
from ....plugins.module_utils.base.files import read_text
from ....plugins.module_utils.base.json_text import of_type, parse_json
from ....plugins.module_utils.contracts.acceptance import NOTES
from ....plugins.module_utils.contracts.checks import STATUSES, Result
from .ram_and_cxl import SetUp
from .snapshot import DeviceState, MountState, Snapshot

_FORMAT = 1


class Scratch(NamedTuple):
    """One pattern, in a file or at the start of a devdax."""

    title: str  # the mount point, or the namespace's name
    namespace: str  # identity.lasting_id
    region: str  # Region.key
    seed: str
    file_id: str | None = None  # only for a file
    original: str | None = None  # only for a devdax: what the pattern replaced, in hexadecimal


class Trial(NamedTuple):
    """One acceptance test, from the moment when all its patterns are stored until its certificate."""

    boot_id: str
    stored_at: float
    deferred: bool
    seeds: Mapping[str, str]  # each pattern's seed -> its target
    before: Snapshot
    found: Sequence[tuple[str, Result]] | None = None  # by target, once the node has been looked at after the reboot


class Notes(NamedTuple):
    trial: Trial | None = None
    scratch: Sequence[Scratch] = ()  # all that may still be on the media, that of earlier trials too


def exist() -> bool:
    return os.path.exists(NOTES)


def read() -> Notes:
    if not exist():
        return Notes()
    try:
        stored = parse_json(read_text(NOTES))
        if stored["format"] != _FORMAT:
            raise ValueError("another release wrote it")
        trial = None if stored["trial"] is None else _trial(*stored["trial"])
        return Notes(trial, [_scratch(Scratch(*fields)) for fields in stored["scratch"]])
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        remedy = "Remove it, and any file named .daxready-acceptance-* at the top of a mount"
        raise NodeError(f"{NOTES} can't be read: {error}. {remedy}") from None


def write(notes: Notes) -> None:
    """Only root may read the file, since it holds bytes of a device."""
    try:
        if notes.trial or notes.scratch:
            replace_file(NOTES, json.dumps({"format": _FORMAT, **notes._asdict()}).encode(), mode=0o600)
        elif exist():
            remove_file(NOTES)
    except OSError as error:
        raise NodeError(f"{NOTES} can't be written: {error.strerror}") from error


def _scratch(scratch: Scratch) -> Scratch:
    if not bytes.fromhex(scratch.seed) or (scratch.file_id is None) == (scratch.original is None):
        raise ValueError(f"its entry for {scratch.title} is damaged")
    return scratch


def _trial(boot_id: Any, stored_at: Any, deferred: Any, seeds: Any, before: Any, found: Any) -> Trial:
    mounts, devices, shutdowns, set_ups = Snapshot(*before)
    snapshot = Snapshot(
        [MountState(*each) for each in mounts],
        [DeviceState(*each) for each in devices],
        {**shutdowns},
        [SetUp(*each) for each in set_ups],
    )
    results = None if found is None else [(target, Result(*fields)) for target, fields in found]
    if any(result.status not in STATUSES for _target, result in results or ()):
        raise ValueError("it holds an unknown status")
    return Trial(of_type(str, boot_id), float(stored_at), bool(deferred), of_type(dict, seeds), snapshot, results)
