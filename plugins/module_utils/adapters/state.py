"""daxready's own files on a node, and the lock that keeps runs apart."""

from __future__ import annotations

import fcntl
import json
import os
import time
from contextlib import contextmanager
from typing import Callable, Iterator, Mapping

from ..base import commands
from ..base.atomic import remove_file, replace_text
from ..base.errors import NodeError
from ..base.files import read_text
from ..base.json_text import parse_json
from ..contracts.record import from_json, to_json
from ..model import paths
from ..model.record import Record, Watch
from ..model.refusal import Refusal

DIRECTORY = paths.STATE_DIRECTORY
RECORD = paths.RECORD
CERTIFICATE = f"{DIRECTORY}/certificate.json"
WATCHES = "/run/daxready-evidence.json"  # only root can make it, and it ends with the boot, as the kernel's counts do
LOCK = "/run/daxready.lock"
UNFINISHED_ERASURE = f"{DIRECTORY}/erasing.json"

_handed_over: set[int] = set()  # descriptors of the lock


class ErasureUnfinished(NodeError):
    """The memory is half erased, so no other work may use it."""

    refusal = Refusal(
        "erasure-unfinished",
        "retire.yml has begun to erase this node, and has not finished.",
        "Run retire.yml again. To abandon the erasure instead, wait until it has stopped, and remove "
        f"{UNFINISHED_ERASURE}.",
    )

    def __init__(self) -> None:
        super().__init__(str(self.refusal))


def read_record() -> Record:
    text = read_text(RECORD)
    try:
        return from_json(parse_json(text)) if text else Record()
    except ValueError as error:
        raise NodeError(f"{RECORD} can't be read: {error}. Removing it loses no data") from error


def write_record(remembered: Record) -> None:
    replace_text(RECORD, json.dumps(to_json(remembered), indent=2) + "\n")


def update_record(change: Callable[[Record], Record]) -> None:
    before = read_record()
    after = change(before)
    if after != before:
        write_record(after)


def read_watches() -> dict[str, Watch]:
    """By Namespace.dev. Evidence that can't be read is no evidence."""
    try:
        return {dev: Watch(*fields) for dev, fields in parse_json(read_text(WATCHES) or "{}").items()}
    except (ValueError, TypeError, AttributeError):
        return {}


def write_watches(watches: Mapping[str, Watch]) -> None:
    if watches:
        replace_text(WATCHES, json.dumps(watches), durable=False)
    elif os.path.exists(WATCHES):
        remove_file(WATCHES)


@contextmanager
def node_lock(seconds: float, for_erasure: bool = False) -> Iterator[None]:
    """Wait for other runs, and for any command that a killed run left behind. Raises ErasureUnfinished."""

    def require_no_erasure() -> None:
        if not for_erasure and os.path.exists(UNFINISHED_ERASURE):
            raise ErasureUnfinished

    require_no_erasure()  # one that is running holds the lock for hours
    descriptor = os.open(LOCK, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        _acquire(descriptor, seconds)
        commands.inherited_descriptors.append(descriptor)
        try:
            require_no_erasure()
            yield
        finally:
            commands.inherited_descriptors.remove(descriptor)
            if descriptor not in _handed_over:
                # Explicitly, so that a daemon started by a mount helper doesn't keep it.
                fcntl.flock(descriptor, fcntl.LOCK_UN)
    finally:
        _handed_over.discard(descriptor)
        os.close(descriptor)


def hand_over_lock() -> None:
    """After a fork under node_lock: the lock stays held until the child has ended."""
    _handed_over.update(commands.inherited_descriptors)


def _acquire(descriptor: int, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return
        except BlockingIOError:
            if time.monotonic() >= deadline:
                raise NodeError(
                    f"Another daxready run has held {LOCK} for over {seconds:g} s. "
                    "Run again when it has ended, or raise pmem_lock_timeout."
                ) from None
            time.sleep(0.2)
