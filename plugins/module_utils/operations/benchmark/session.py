"""Runs pmem-bench apart from the SSH connection, and finds the run again after the connection has dropped."""

from __future__ import annotations

import fcntl
import json
import os
import shutil
import subprocess
import sys
import time
from typing import Any, Mapping, TypeVar

from ...base.atomic import replace_file, replace_text
from ...base.errors import NodeError
from ...base.files import BOOT_ID, list_directory, read_attribute, read_text
from ...base.json_text import of_type, parse_json
from ...base.quoting import shortened
from ...contracts.benchmark import JOBS, RESULTS_CSV, RESULTS_JSON, RUNS, Progress
from ...contracts.exit_statuses import WRONG_USAGE

T = TypeVar("T")
FRESH_SECONDS = 24 * 3600  # uncollected results that are older are not passed off as the node's present speed
KEPT_RUNS = 10
_POLL_SECONDS = 0.5
_START_SECONDS = 600


class Refused(NodeError):
    """Nothing was started."""


class Run:
    """One directory of RUNS. pmem-bench holds the lock on its log for as long as it lives."""

    def __init__(self, name: str, runs: str = RUNS) -> None:
        self.name = name
        self.directory = os.path.join(runs, name)

    def _path(self, *names: str) -> str:
        return os.path.join(self.directory, *names)

    def _json(self, name: str) -> dict[str, Any]:
        try:
            return of_type(dict, parse_json(read_text(self._path(name)) or "{}"))
        except ValueError as error:
            raise self._damaged(name, error) from None

    def _damaged(self, name: str, error: ValueError) -> NodeError:
        return NodeError(f"{self._path(name)} can't be read: {error}. Remove {self.directory}, and run again.")

    def _field(self, name: str, key: str, empty: T) -> T:
        """One value of a file, which must be of the type of `empty`."""
        try:
            return of_type(type(empty), self._json(name).get(key, empty))
        except ValueError as error:
            raise self._damaged(name, error) from None

    @property
    def exists(self) -> bool:
        return os.path.exists(self._path("request.json"))

    @property
    def is_alive(self) -> bool:
        try:
            with open(self._path("log"), "rb") as log:
                fcntl.flock(log, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except FileNotFoundError:
            pass
        return False

    @property
    def status(self) -> dict[str, Any]:
        preparation: dict[str, Any] = self._field("request.json", "preparation", {})
        return {
            **preparation,
            "changed": bool(preparation.get("changed") or self._field(RESULTS_JSON, "overwritten", [])),
            "progress": self._progress(),
        }

    def _progress(self) -> Progress | None:
        stored: dict[str, Any] = self._field(RESULTS_JSON, "progress", {})
        if not stored:
            return None
        numbers = [stored.get(key) for key in ("done", "total", "seconds_left")]
        if not all(isinstance(number, (int, float)) for number in numbers):
            raise self._damaged(RESULTS_JSON, ValueError("its progress is not three numbers"))
        return {"done": stored["done"], "total": stored["total"], "seconds_left": stored["seconds_left"]}

    def answers(self, arguments: list[str]) -> bool:
        """Whether a playbook that asks for these arguments can take this run for its own."""
        request = self._json("request.json")
        if (request.get("arguments"), request.get("boot")) != (arguments, read_attribute(BOOT_ID)):
            return False
        return self.is_alive or self._awaits_collection

    @property
    def _awaits_collection(self) -> bool:
        return (
            not os.path.exists(self._path("collected"))
            and self._json(RESULTS_JSON).get("state") == "finished"
            and time.time() - os.path.getmtime(self._path(RESULTS_JSON)) < FRESH_SECONDS
        )

    @property
    def is_wanted(self) -> bool:
        """It still runs, or a playbook may yet come for its results."""
        try:
            return self.is_alive or self._awaits_collection
        except NodeError:
            return False

    @property
    def started(self) -> float | None:
        """None for a directory that no playbook started. A run's name can be anything, so it tells nothing."""
        is_run = self.exists and not os.path.islink(self.directory)
        return os.path.getmtime(self._path("request.json")) if is_run else None

    def refuse_if_alive(self) -> None:
        if self.is_alive:
            arguments = shortened(" ".join(map(str, self._field("request.json", "arguments", []))))
            raise Refused(
                f"A benchmark with other settings is running ({arguments}). Wait for it, or stop it with "
                f"`kill {self._json('request.json').get('pid')}`; what it has measured stays in {self.directory}."
            )

    def start(self, program: bytes, arguments: list[str], preparation: Mapping[str, Any]) -> None:
        """Returns once pmem-bench has accepted the arguments. `preparation` is kept, for this answer may be lost."""
        os.makedirs(self.directory, mode=0o755)
        replace_file(self._path("pmem-bench"), program, durable=False)
        with open(self._path("log"), "wb") as log:
            fcntl.flock(log, fcntl.LOCK_EX)
            # Not through base.commands, which waits: this process has to outlive the module.
            process = subprocess.Popen(
                [sys.executable, self._path("pmem-bench"), f"--output={self.directory}", *arguments],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd="/",
                start_new_session=True,
            )
        request = {
            "arguments": arguments,
            "boot": read_attribute(BOOT_ID),
            "pid": process.pid,
            "preparation": preparation,
        }
        replace_text(self._path("request.json"), json.dumps(request) + "\n")
        deadline = time.monotonic() + _START_SECONDS
        while process.poll() is None and not self._json(RESULTS_JSON) and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS / 5)
        if process.returncode is not None and not self._json(RESULTS_JSON):
            raise (Refused if process.returncode == WRONG_USAGE else NodeError)(self._last_words())

    def wait(self, seconds: float) -> dict[str, Any]:
        """Whether the run has ended, and if so all that it left."""
        deadline = time.monotonic() + seconds
        while self.is_alive:
            if time.monotonic() >= deadline:
                return {"ended": False}
            time.sleep(_POLL_SECONDS)
        results = self._json(RESULTS_JSON)
        if not results:
            raise NodeError(self._last_words())
        results["measurements"] = self._field(RESULTS_JSON, "measurements", [])
        if results.get("state") != "finished":  # it was killed, or the node lost power
            results["state"] = "interrupted"
        jobs = {name: read_text(self._path(JOBS, name)) for name in list_directory(self._path(JOBS))}
        return {"ended": True, "measured": results, "csv": read_text(self._path(RESULTS_CSV)), "jobs": jobs}

    def mark_collected(self) -> None:
        replace_text(self._path("collected"), "")
        self._remove_program()

    def _remove_program(self) -> None:
        if os.path.exists(self._path("pmem-bench")):
            os.unlink(self._path("pmem-bench"))

    def _last_words(self) -> str:
        self._remove_program()
        return read_text(self._path("log")).strip()[-2000:] or "pmem-bench ended without results or a message."


def arguments_for(options: Mapping[str, Any]) -> list[str]:
    suites = [f"--suites={','.join(options['suites'])}"] if options["suites"] else []
    seconds = [f"--seconds={options['seconds']:g}"] if options["seconds"] else []
    scratch = [f"--scratch={name}" for name in options["scratch"]]
    compare = [f"--compare={directory}" for directory in options["compare"]]
    targets = ["--", *options["targets"]] if options["targets"] else []
    return [f"--profile={options['profile']}", *suites, *seconds, *scratch, *compare, *targets]


def prune(runs: str = RUNS) -> None:
    """Removes all but the newest runs."""
    started = [(run.started, run.name) for run in (Run(name, runs) for name in list_directory(runs)) if run.started]
    for _time, name in sorted(started, reverse=True)[KEPT_RUNS:]:
        if not Run(name, runs).is_wanted:
            shutil.rmtree(os.path.join(runs, name), ignore_errors=True)


def find(name: str, arguments: list[str], runs: str = RUNS) -> Run:
    """The run of that name; else one that an earlier playbook left behind; else a new one, not yet started."""
    own = Run(name, runs)
    if own.exists:
        return own
    others = [Run(other, runs) for other in reversed(list_directory(runs))]
    left_behind = next((run for run in others if run.answers(arguments)), None)
    if left_behind:
        return left_behind
    for run in others:
        run.refuse_if_alive()
    return own
