"""Writes the fleet report from the facts of every host in the play. It never contacts a node."""

from __future__ import annotations

import json
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, Mapping

from ansible.plugins.action import ActionBase

from ..plugin_utils.report.files import PAGE, write_report
from ..plugin_utils.report.fleet import Fleet
from ..plugin_utils.report.judging import FACTS, judge_fleet
from ..plugin_utils.report.outcome import Outcome, drift_outcome, in_words, uncertified_outcome
from ..plugin_utils.report.summary import summarise
from ..plugin_utils.report.text import one_line, visible

_ARGUMENTS = {
    "directory": {"type": "path", "default": "reports"},
    "write_files": {"type": "bool", "default": True},
    "drift": {"type": "bool", "default": False},
    "enforce": {"type": "str"},
}
_DRIFT_DIRECTORY = "drift"  # apart, so that a run that certifies nothing replaces no certificate


class ActionModule(ActionBase):  # type: ignore[misc]
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: Any = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        _, arguments = self.validate_argument_spec(_ARGUMENTS)
        if arguments["enforce"]:
            return _enforce(task_vars[arguments["enforce"]], task_vars["inventory_hostname"])
        writes = arguments["write_files"] and not self._task.check_mode
        facts = {host: _facts(task_vars["hostvars"], host) for host in _plain(task_vars["ansible_play_hosts_all"])}
        outcomes = _outcomes(facts, arguments["drift"], writes)
        left_out = set(_plain(task_vars["groups"].get("pmem", []))).difference(facts)
        now = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
        fleet = Fleet(outcomes, now, left_out, arguments["drift"])

        result: dict[str, Any] = {
            "changed": False,  # a report on a converged fleet is no change to it
            "summary": summarise(fleet),
            "verdicts": {outcome.host: outcome.verdict for outcome in outcomes},
            "failures": {
                outcome.host: visible(f"{in_words(outcome.verdict).capitalize()}. {outcome.reason}")
                for outcome in outcomes
                if outcome.fails_the_play
            },
        }
        if self._task.check_mode:
            result["summary"].append("This was a dry run (--check). Nothing was changed, and nothing was certified.")
        if writes:
            # Ansible's own modules would resolve this from the playbook, which may be inside the installed collection.
            directory = Path(arguments["directory"], _DRIFT_DIRECTORY if arguments["drift"] else "").absolute()
            try:
                write_report(fleet, directory)
            except OSError as error:
                message = (
                    f"Cannot write the report to {directory}: {error.strerror}. What is there may be from an earlier "
                    "run. Make it a writable directory, or set pmem_report_dir."
                )
                return {"failed": True, "msg": message, "summary": result["summary"]}
            result["page"] = str(directory / PAGE)
            result["summary"].append(f"The report is at {one_line(result['page'])}")
        return result


def _outcomes(facts: Mapping[str, Mapping[str, Any]], drift: bool, writes: bool) -> list[Outcome]:
    if writes and not drift:
        return judge_fleet(facts)
    decide = drift_outcome if drift else uncertified_outcome
    return [decide(host, own["pmem_failure"], own["__pmem_plan"]) for host, own in facts.items()]


def _enforce(report: Mapping[str, Any], host: str) -> dict[str, Any]:
    """A `when` would template all hosts' failures for each host, and in ansible-core 2.16 the host's name too."""
    reason = report["failures"].get(host)
    return {"failed": True, "msg": reason} if reason else {"skipped": True}


def _facts(hostvars: Any, host: str) -> Mapping[str, Any]:
    """Untemplated: that is much quicker, and what a node said is never evaluated."""
    variables = hostvars.raw_get(host)
    return {name: _plain(variables.get(name)) for name in FACTS}


def _plain(value: Any) -> Any:
    """Without Ansible's subclasses of str, list and dict, which differ between its versions."""
    return json.loads(json.dumps(value, default=str))
