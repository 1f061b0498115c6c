"""Runs pmem-bench apart from the SSH connection, and finds the run again after the connection has dropped."""

from __future__ import annotations

import os
import shutil
import time
from contextlib import suppress
from typing import Any, Mapping, NamedTuple, Sequence

from ...base.atomic import replace_text
from ...base.errors import NodeError
from ...base.fields import Fields
from ...base.files import BOOT_ID, list_directory, read_attribute, read_text
from ...base.job import Job
from ...base.json_text import of_type, parse_json
from ...base.stored import StoredFile
from ...contracts.benchmark import JOBS, RESULTS_CSV, RESULTS_JSON, RUNS
from ...model.paths import BENCH
from ...model.refusal import Refusal, Refused

FRESH_SECONDS = 24 * 3600  # uncollected results that are older are not passed off as the node's present speed
KEPT_RUNS = 10
_START_SECONDS = 600


class Request(NamedTuple):
    arguments: tuple[str, ...] = ()
    boot: str | None = None
    preparation: Mapping[str, Any] = {}  # kept, for the answer of the call that started the run may be lost
    refusals: tuple[Refusal, ...] = ()  # pmem-bench's own


class _RequestFile(StoredFile[Request]):
    def from_json(self, stored: Any) -> Request:
        """Releases up to 1.1.0 wrote neither of these keys."""
        return super().from_json({"format": 1, "refusals": [], **stored})


def _decode(fields: Fields) -> Request:
    refusals = tuple(Refusal(**row.as_stored()) for row in fields.rows("refusals"))
    return Request(
        fields.texts("arguments"), fields.optional("boot", fields.text), fields.mapping("preparation"), refusals
    )


class Session:
    """One directory of RUNS, and the pmem-bench that fills it."""

    def __init__(self, name: str, runs: str = RUNS) -> None:
        self.name, self.directory = name, os.path.join(runs, name)
        self._job = Job(self._path("pid"), self._path("log"))
        self._remedy = f"Remove {self.directory}, and run again."
        self._request = _RequestFile(self._path("request.json"), 1, _decode, Request(), self._remedy)

    def _path(self, *names: str) -> str:
        return os.path.join(self.directory, *names)

    def _results(self) -> dict[str, Any]:
        try:
            results = of_type(dict, parse_json(read_text(self._path(RESULTS_JSON)) or "{}"))
            of_type(list, results.get("measurements", []))
            progress = of_type(dict, results.get("progress", {}))
            if progress and not all(
                isinstance(progress.get(k), (int, float)) for k in ("done", "total", "seconds_left")
            ):
                raise ValueError("its progress is not three numbers")
        except ValueError as error:
            raise NodeError(f"{self._path(RESULTS_JSON)} can't be read: {error}. {self._remedy}") from None
        return results

    @property
    def exists(self) -> bool:
        return os.path.exists(self._request.path)

    @property
    def status(self) -> dict[str, Any]:
        preparation, results = self._request.read().preparation, self._results()
        changed = bool(preparation.get("changed") or results.get("overwritten"))
        return {**preparation, "changed": changed, "progress": results.get("progress") or None}

    def is_for(self, arguments: Sequence[str]) -> bool:
        """Whether a playbook that asks for these arguments can take this run for its own."""
        return self.is_wanted and self._request.read()[:2] == (tuple(arguments), read_attribute(BOOT_ID))

    @property
    def is_wanted(self) -> bool:
        """It still runs, or a playbook may yet come for its results."""
        with suppress(NodeError, NotADirectoryError):
            return self._job.is_running or (
                not os.path.exists(self._path("collected"))
                and self._results().get("state") == "finished"
                and time.time() - os.path.getmtime(self._path(RESULTS_JSON)) < FRESH_SECONDS
            )
        return False

    @property
    def started(self) -> float | None:
        """None for a directory that no playbook started. A run's name can be anything, so it tells nothing."""
        return os.path.getmtime(self._request.path) if self.exists and not os.path.islink(self.directory) else None

    def start(self, arguments: Sequence[str], preparation: Mapping[str, Any]) -> None:
        """Returns once pmem-bench has accepted the arguments. The node's lock passes to it."""
        os.makedirs(self.directory, mode=0o755)
        self._request.write(Request(tuple(arguments), read_attribute(BOOT_ID), preparation))
        self._job.start(lambda: os.execv(BENCH, [BENCH, f"--output={self.directory}", *arguments]))
        deadline = time.monotonic() + _START_SECONDS
        while not (self._results() or self._job.has_ended_within(0.1)) and time.monotonic() < deadline:
            continue
        if not (self._job.is_running or self._results()):
            raise self._why_it_ended()

    def note_refusals(self, refusals: Sequence[Refusal]) -> None:
        """For pmem-bench, so that the playbook gets their codes."""
        if self.exists:
            self._request.update(lambda request: request._replace(refusals=tuple(refusals)))

    def wait(self, seconds: float) -> dict[str, Any]:
        """Whether the run has ended, and if so all that it left."""
        if not self._job.has_ended_within(seconds):
            return {"ended": False}
        results = self._results()
        if not results:
            raise self._why_it_ended()
        state = "finished" if results.get("state") == "finished" else "interrupted"  # by a kill, or a power cut
        jobs = {name: read_text(self._path(JOBS, name)) for name in list_directory(self._path(JOBS))}
        measured = {"measurements": [], **results, "state": state}
        return {"ended": True, "measured": measured, "csv": read_text(self._path(RESULTS_CSV)), "jobs": jobs}

    def mark_collected(self) -> None:
        replace_text(self._path("collected"), "")

    def _why_it_ended(self) -> NodeError:
        refusals, said = self._request.read().refusals, read_text(self._path("log")).strip()[-2000:]
        return Refused(*refusals) if refusals else NodeError(said or "pmem-bench ended without results or a message.")


def arguments_for(options: Mapping[str, Any]) -> list[str]:
    suites = [f"--suites={','.join(options['suites'])}"] if options["suites"] else []
    seconds = [f"--seconds={options['seconds']:g}"] if options["seconds"] else []
    scratch = [f"--scratch={name}" for name in options["scratch"]]
    compare = [f"--compare={directory}" for directory in options["compare"]]
    targets = ["--", *options["targets"]] if options["targets"] else []
    return [f"--profile={options['profile']}", *suites, *seconds, *scratch, *compare, *targets]


def prune(runs: str = RUNS) -> None:
    """Removes all but the newest runs."""
    sessions = [session for session in (Session(name, runs) for name in list_directory(runs)) if session.started]
    for session in sorted(sessions, key=lambda each: (each.started, each.name), reverse=True)[KEPT_RUNS:]:
        if not session.is_wanted:
            shutil.rmtree(session.directory, ignore_errors=True)


def find(name: str, arguments: Sequence[str], runs: str = RUNS) -> Session:
    """The run of that name; else one that an earlier playbook left behind; else a new one, not yet started."""
    own = Session(name, runs)
    others = () if own.exists else (Session(other, runs) for other in reversed(list_directory(runs)))
    return next((session for session in others if session.is_for(arguments)), own)
