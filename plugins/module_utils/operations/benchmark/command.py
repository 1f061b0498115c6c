"""What the module pmem_benchmark does: it starts pmem-bench, or follows the one that is running."""

from __future__ import annotations

import re
from functools import partial
from typing import Any, Mapping

from ...adapters.host import fio_engines
from ...base.errors import InputError, NodeError
from ...contracts.benchmark_suites import DEFAULT_SUITES
from ...layout.declared import Layout
from ...model.node import Node
from ...model.refusal import Refused
from .. import installing
from ..entry import Result, enter_unlocked
from ..locking import locked
from . import session as sessions
from . import unfinished


def benchmark(parameters: Mapping[str, Any], check_mode: bool) -> Result:
    result = enter_unlocked(parameters, partial(_benchmark, parameters, check_mode))
    return {**result, "outcome": "incomplete"} if result.get("outcome") == "error" else result


def _benchmark(parameters: Mapping[str, Any], check_mode: bool, layout: Layout) -> Result:
    if not re.fullmatch(r"[A-Za-z0-9-]+", parameters["run"]):
        raise InputError(["A run's name can have only letters, digits and hyphens."])
    arguments = sessions.arguments_for(parameters)
    session = sessions.find(parameters["run"], arguments)
    for other in () if session.exists else unfinished.read(Node()):
        raise Refused(other.refusal._replace(found="A benchmark with other settings is running."))
    answer: Result = {"changed": False, "run": session.name, "ended": False}
    if check_mode:
        changed = installing.install(check_mode=True).changed or bool(parameters["scratch"])
        return {**answer, "changed": changed, "msg": f"Would run pmem-bench {' '.join(arguments)}"}
    if not session.exists:
        if not parameters["may_start"]:
            raise NodeError(f"The benchmark's directory {session.directory} is gone.")
        with locked("benchmark", layout.lock_timeout):
            preparation = _prepare(parameters)
            try:
                session.start(arguments, preparation)
            finally:
                sessions.prune()
    if parameters["wait"]:
        answer.update(session.wait(parameters["wait"]))
    if answer["ended"]:
        session.mark_collected()
    return {**answer, **session.status}


def _prepare(parameters: Mapping[str, Any]) -> dict[str, Any]:
    installed = installing.install()
    installs_fio = parameters["install_packages"] and fio_engines.are_needed(parameters["suites"] or DEFAULT_SUITES)
    changed, notes = fio_engines.install_missing() if installs_fio else (False, [])
    return {"changed": changed or installed.changed, "notes": notes}
