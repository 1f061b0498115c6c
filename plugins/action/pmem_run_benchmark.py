"""Runs one node's benchmark, waits until it ends, and writes its results on the controller."""

from __future__ import annotations

import json
import os
import time
from pathlib import Path
from typing import Any, Mapping

from ansible.errors import AnsibleConnectionFailure
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ...validation.common.text import printable
from ..lookup.pmem_program import describe
from ..module_utils.base.units import describe_progress
from ..module_utils.contracts.benchmark import JOBS, RESULTS_CSV, RESULTS_JSON, STACKS
from ..module_utils.contracts.benchmark_wording import conclusions
from ..plugin_utils import benchmark_settings, controller_files
from ..plugin_utils.failures import said_once
from ..plugin_utils.report.files import file_stem

_ARGUMENTS = {
    "settings": {"type": "dict", "required": True},
    "directory": {"type": "path", "default": "reports"},
    "install_packages": {"type": "bool", "default": True},
    "start_only": {"type": "bool", "default": False},
}
_RETRY_SECONDS = 5


class ActionModule(ActionBase):  # type: ignore[misc]
    def run(self, tmp: None = None, task_vars: Any = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        return said_once(self._benchmark(self.validate_argument_spec(_ARGUMENTS)[1], task_vars))

    def _benchmark(self, arguments: Mapping[str, Any], task_vars: Any) -> dict[str, Any]:
        try:
            settings = benchmark_settings.parse(arguments["settings"])
        except benchmark_settings.SettingsError as error:
            return {"failed": True, "outcome": "refused", "msg": str(error)}
        host = str(task_vars["inventory_hostname"])
        program = describe("pmem-bench", with_content=True)
        request = {
            "run": f"{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{os.urandom(3).hex()}",
            "program": None if self._task.check_mode else program["content"],
            "program_sha256": program["sources_sha256"],
            "install_packages": arguments["install_packages"],
            "wait": 0 if arguments["start_only"] else settings.progress_seconds,
            **{
                name: getattr(settings, name)
                for name in ("profile", "suites", "seconds", "scratch", "targets", "compare")
            },
        }
        answer = self._follow(host, request, settings.reconnect_seconds, task_vars)
        if not answer.get("ended"):
            return answer
        results = {**answer["measured"], "settings": {"floors": settings.floors, "tolerance": settings.tolerance}}
        directory = Path(arguments["directory"]).absolute() / "benchmarks" / file_stem(host)
        try:
            write_results(directory, results, answer["csv"], answer["jobs"])
        except OSError as error:
            message = (
                f"Cannot write to {directory}: {error.strerror}. The node keeps the results of run {answer['run']}."
            )
            return {"failed": True, "outcome": "incomplete", "msg": message}
        _say(host, f"{results['state']}, {len(results['measurements'])} measurements in {directory}")
        for line in _findings(results):
            _say(host, line)
        return {"changed": answer["changed"], "benchmark": results}

    def _follow(self, host: str, request: dict[str, Any], patience: float, task_vars: Any) -> dict[str, Any]:
        while True:
            answer = self._call(host, request, patience, task_vars)
            for note in answer.get("notes", ()):
                Display().warning(printable(f"{host}: {note}"))
            if answer.get("failed") or answer.get("ended") or self._task.check_mode:
                return answer
            _say(host, describe_progress(**answer["progress"]) if answer["progress"] else "starting")
            if not request["wait"]:
                return answer
            request = {**request, "run": answer["run"], "program": None}

    def _call(self, host: str, request: dict[str, Any], patience: float, task_vars: Any) -> dict[str, Any]:
        give_up_at = None
        while True:
            try:
                answer = dict(self._execute_module("daxready.pmem.pmem_benchmark", request, task_vars=task_vars))
                self._remove_tmp_path(self._connection._shell.tmpdir)
                # A session that is cut on the node's side can look like a module that said nothing.
                if "module_stdout" not in answer or answer.get("rc") not in (-1, -9, -15, 129, 137, 143, 255):
                    return answer
                cause = "the connection was closed"
            except AnsibleConnectionFailure as error:
                cause = str(error)
                self._connection._shell.tmpdir = None  # cleaning up would only wait for the same node
            if give_up_at is None:
                give_up_at = time.monotonic() + patience
                _say(host, f"lost the connection; trying again for {patience:g} s")
            if time.monotonic() >= give_up_at:
                message = (
                    f"{cause.strip()}\nIf the benchmark had started, it continues on the node. Run the playbook "
                    "again to collect its results."
                )
                return {"failed": True, "outcome": "unreachable", "msg": message}
            time.sleep(_RETRY_SECONDS)


def _say(host: str, text: str) -> None:
    Display().display(printable(f"{host}: {text}"))


def _findings(results: Mapping[str, Any]) -> list[str]:
    """A run that an earlier release started has none."""
    answers = [f"{each['suite']}: {each['question']} {each['sentence']}" for each in results.get("answers", ())]
    unanswered = [f"{each['suite']}: {each['sentence']}" for each in results.get("unanswered", ())]
    return [*answers, *unanswered, *conclusions(results)]


def write_results(directory: Path, results: Mapping[str, Any], csv: str, jobs: Mapping[str, str]) -> None:
    """Replaces the host's earlier results, so that no job of another run lies among these."""
    controller_files.write(directory / RESULTS_CSV, csv)
    for subdirectory, files in ((JOBS, jobs), (STACKS, results.get("stacks", {}))):
        for earlier in (directory / subdirectory).glob("*"):
            if earlier.is_file() and not earlier.is_symlink():
                controller_files.remove(earlier)
        for name, text in files.items():
            controller_files.write(directory / subdirectory / file_stem(name), text)
    controller_files.write(directory / RESULTS_JSON, json.dumps(results, indent=1) + "\n")
