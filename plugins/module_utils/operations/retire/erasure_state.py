"""An erasure's files on the node, and the process that carries it out after the connection has gone."""

from __future__ import annotations

import fcntl
import json
import os
import signal
import time
from typing import Any, Callable, NoReturn

from ...adapters import state
from ...base.atomic import remove_file, replace_text
from ...base.errors import NodeError
from ...base.files import read_text
from ...base.json_text import parse_json
from ...contracts.erasure import FORMAT, journal_from_json, journal_to_json
from ...model.erasure import Journal, Progress
from ..repair import damage_notes

RECORD = f"{state.DIRECTORY}/erasure.json"
PROGRESS = "/run/daxready-erasure.json"
PID_FILE = "/run/daxready-erasure.pid"  # locked for as long as the process lives


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def read_journal() -> Journal | None:
    if not os.path.exists(state.UNFINISHED_ERASURE):
        return None
    try:
        return journal_from_json(parse_json(read_text(state.UNFINISHED_ERASURE)))
    except ValueError as error:
        raise NodeError(
            f"{state.UNFINISHED_ERASURE} can't be read: {error}. Remove it, and the erasure starts from the beginning."
        ) from error


def write_journal(journal: Journal) -> None:
    replace_text(state.UNFINISHED_ERASURE, json.dumps(journal_to_json(journal), indent=2) + "\n")


def begin(journal: Journal) -> None:
    """The node's last certificate, and its list of damaged files, describe storage that is about to be erased."""
    for path in (state.CERTIFICATE, damage_notes.NOTES):
        if not journal.only_reads and os.path.exists(path):
            remove_file(path)
    write_journal(journal)


def read_record() -> dict[str, Any] | None:
    """A record that can't be read proves nothing."""
    try:
        record = parse_json(read_text(RECORD))
    except ValueError:
        return None
    return record if isinstance(record, dict) and record.get("format") == FORMAT else None


def finish(record: dict[str, Any]) -> None:
    replace_text(RECORD, json.dumps(record, indent=2) + "\n")
    remove_file(state.UNFINISHED_ERASURE)
    write_progress(Progress(is_finished=True))


def read_progress() -> Progress:
    return Progress(*parse_json(read_text(PROGRESS) or "[]"))


def write_progress(progress: Progress) -> None:
    replace_text(PROGRESS, json.dumps(progress), durable=False)


def is_running() -> bool:
    try:
        with open(PID_FILE, "rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except FileNotFoundError:
        return False
    except BlockingIOError:
        return True
    return False


def start_in_background(work: Callable[[], None]) -> None:
    """The caller holds the node's lock, which passes to the new process.

    Ansible deletes the module's code when the call ends, so `work` can import nothing of daxready's.
    """
    write_progress(Progress())
    descriptor = os.open(PID_FILE, os.O_WRONLY | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        os.ftruncate(descriptor, 0)
        # Until it has a session of its own, the end of the caller's would hang it up.
        before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
        child = os.fork()
        if not child:
            _serve(work)
        state.hand_over_lock()
        signal.signal(signal.SIGHUP, before)
        os.write(descriptor, f"{child}\n".encode())
    finally:
        os.close(descriptor)


def _serve(work: Callable[[], None]) -> NoReturn:
    try:
        os.setsid()
        os.chdir("/")
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):  # Ansible waits until nobody holds them
            os.dup2(nowhere, stream)
        work()
    except Exception as error:  # nobody else is left to report it
        write_progress(Progress(error=str(error) if isinstance(error, (NodeError, OSError)) else repr(error)))
    finally:
        os._exit(0)
