"""An erasure's files on the node, and the process that carries it out after the connection has gone."""

from __future__ import annotations

import json
import os
import time
from typing import Any, Callable

from ...adapters import state
from ...base.atomic import remove_file, replace_text
from ...base.errors import NodeError
from ...base.files import read_text
from ...base.job import Job
from ...base.json_text import parse_json
from ...contracts.erasure import FORMAT, journal_from_json, journal_to_json
from ...model.erasure import Journal, Progress
from ..repair.unfinished import forget_everything

RECORD = f"{state.DIRECTORY}/erasure.json"
JOURNAL = f"{state.DIRECTORY}/erasing.json"
PROGRESS = "/run/daxready-erasure.json"
PID_FILE = "/run/daxready-erasure.pid"  # locked for as long as the process lives


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def read_journal() -> Journal | None:
    if not os.path.exists(JOURNAL):
        return None
    try:
        return journal_from_json(parse_json(read_text(JOURNAL)))
    except ValueError as error:
        raise NodeError(
            f"{JOURNAL} can't be read: {error}. Remove it, and the erasure starts from the beginning."
        ) from error


def write_journal(journal: Journal) -> None:
    replace_text(JOURNAL, json.dumps(journal_to_json(journal), indent=2) + "\n")


def begin(journal: Journal) -> None:
    """The node's last certificate, and its list of damaged files, describe storage that is about to be erased."""
    if not journal.only_reads:
        forget_everything()
        if read_text(state.CERTIFICATE):
            remove_file(state.CERTIFICATE)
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
    remove_file(JOURNAL)
    write_progress(Progress(is_finished=True))


def read_progress() -> Progress:
    return Progress(*parse_json(read_text(PROGRESS) or "[]"))


def write_progress(progress: Progress) -> None:
    replace_text(PROGRESS, json.dumps(progress), durable=False)


def is_running() -> bool:
    return Job(PID_FILE).is_running


def start_in_background(work: Callable[[], None]) -> None:
    def reporting() -> None:
        try:
            work()
        except Exception as error:  # nobody else is left to report it
            write_progress(Progress(error=str(error) if isinstance(error, (NodeError, OSError)) else repr(error)))

    write_progress(Progress())
    Job(PID_FILE).start(reporting)
