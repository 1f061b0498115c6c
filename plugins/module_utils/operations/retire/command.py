"""What the module pmem_retire does to plan an erasure, and to start it."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Any, Mapping

from ...adapters import state
from ...adapters.boot import jobs
from ...adapters.nvdimm import ndctl, raw_region, security
from ...apply.gate import Gate
from ...apply.inquiry import with_quick_answers
from ...apply.performer import Performer
from ...base.errors import InputError, NeedsReboot, NodeError
from ...contracts.changes import as_change
from ...contracts.erasure import final_record, unfinished_record
from ...contracts.refusals import bad_input, refused
from ...layout.declared import Layout
from ...layout.variables import parse
from ...model.erasure import Erasable, Journal, Results
from ...model.node import Node
from ...model.questions import Questions
from ...model.refusal import NEEDS_ROOT
from ...planner.plan import Action, Plan
from ...regions.erasing import describe_modules, obstacles
from ..locking import locked
from ..provision import provisioning
from ..reading import read_node
from . import notes
from .planning import LoadKeys, Reveal, Sanitize, Situation, plan_retirement, record_after
from .sanitizing import Erasure

_FOLLOW = "wait for the erasure that is running on the node"


def retire(parameters: Mapping[str, Any], check_mode: bool) -> dict[str, Any]:
    try:
        layout = parse(parameters["variables"])._replace(entries=())
    except InputError as error:
        return bad_input(error)
    if os.geteuid():
        return refused([NEEDS_ROOT])
    os.umask(0o022)
    done: list[str] = []
    try:
        if notes.is_running():
            return {"changed": False, "plan": {"steps": [_FOLLOW], "warnings": [], "missing_tools": []}}
        security.use_roots_keyring()
        with locked("retire", layout.lock_timeout):
            if parameters["step"] == "start" and not check_mode:
                result = _start(layout, parameters["host"], done)
                return {**result, "done": done, **as_change(done)}
            return _preview(layout, parameters["host"], check_mode)
    except NeedsReboot as error:
        stopped = f"{error} Nothing is erased yet. Reboot the node, which frees the memory, and run again."
        return {"failed": True, "outcome": "error", "msg": stopped, "done": done, **as_change(done)}
    except (NodeError, OSError) as error:
        return {"failed": True, "outcome": "error", "msg": str(error), "done": done, **as_change(done)}


def _modules(node: Node) -> tuple[Erasable, ...]:
    return tuple(_with_security(module) if module.dev else module for module in describe_modules(node))


def _with_security(module: Erasable) -> Erasable:
    seen = security.state_of(module.dev)
    if seen != "unsupported":
        module = module._replace(security=seen, frozen=module.frozen or security.is_frozen(module.dev))
    return module._replace(key_place=security.key_place(module.id)) if module.has_passphrase else module


def _plan(layout: Layout, host: str, tried: list[Action]) -> tuple[Node, tuple[Erasable, ...], Plan]:
    node = provisioning.read(layout)
    journal, record = notes.read_journal(), notes.read_record()
    situation = Situation(host, notes.now(), _modules(node), journal, record, tried, obstacles(node))
    plan = plan_retirement(node, layout, situation)
    while plan.questions != Questions() and not node.unknown:
        node = with_quick_answers(node, plan.questions)
        plan = plan_retirement(node, layout, situation)
    return node, situation.modules, plan


def _summary(plan: Plan) -> dict[str, Any]:
    steps = [f"install the packages that provide {', '.join(plan.missing_tools)}"] if plan.missing_tools else []
    steps += [step.action.describe() + " (estimated)" * bool(plan.missing_tools) for step in plan.steps]
    return {"steps": steps, "warnings": list(plan.warnings), "missing_tools": list(plan.missing_tools)}


def _preview(layout: Layout, host: str, check_mode: bool) -> dict[str, Any]:
    _node, _seen, plan = _plan(layout, host, [])
    if plan.refusals:
        return refused(plan.refusals)
    summary = _summary(plan)
    only_reads = len(plan.steps) == 1 and _sanitize_of(plan).journal.only_reads
    return {"plan": summary, **as_change(summary["steps"] if check_mode and not only_reads else [])}


def _sanitize_of(plan: Plan) -> Sanitize:
    return next(step.action for step in plan.steps if isinstance(step.action, Sanitize))


def _start(layout: Layout, host: str, done: list[str]) -> dict[str, Any]:
    tried: list[Action] = []
    while True:  # no step is tried twice
        node, modules, plan = _plan(layout, host, tried)
        if plan.refusals:
            return refused(plan.refusals)
        if plan.missing_tools:
            raise NodeError(f"This node lacks {', '.join(plan.missing_tools)}. Run the whole playbook again.")
        reveals = [step.action for step in plan.steps if step.action.effects().reveals]
        if not reveals:
            break
        # A module counts each wrong key against a limit, so none is unlocked until the keys are there.
        for action in reveals[:1] if isinstance(reveals[0], LoadKeys) else reveals:
            tried.append(action)
            with suppress(NodeError):  # the next plan sees what came of it
                _reveal(action, node)
                done.append(action.describe())
    journal = _sanitize_of(plan).journal

    def report(action: Action) -> None:
        if not (isinstance(action, Sanitize) and journal.only_reads):
            done.append(action.describe())

    warnings: list[str] = []
    handlers = {Sanitize: lambda _action, _node: notes.begin(journal)}
    Performer(node, report, warnings.append, handlers, "retire").perform_all(plan.steps)  # type: ignore[arg-type]
    Gate(node, "retire").admit(plan.steps[-1])  # once more: telling udev and systemd has taken time
    notes.start_in_background(lambda: _erase(node, modules, journal))
    result = {"plan": _summary(plan._replace(warnings=(*plan.warnings, *warnings)))}
    return result if journal.only_reads else {**result, "record": unfinished_record(journal)}


def _reveal(action: Action, node: Node) -> None:
    if not isinstance(action, Reveal):
        security.load_keys()
    elif action.is_locked:
        for region in node.regions:
            if action.dev in region.modules:
                raw_region.disable(region.dev)
        security.unlock(action.dev)
    elif any(module.dev == action.dev for module in node.modules):
        security.enable_module(action.dev)
    else:
        ndctl.enable_region(action.dev)


def _erase(node: Node, modules: tuple[Erasable, ...], journal: Journal) -> None:
    """Runs in the background."""
    last_record = notes.read_record()
    if journal.only_reads and last_record and Erasure(node, modules, journal).check_again():
        notes.finish({**last_record, "checked_again": notes.now()})
        return
    erasure = Erasure(node, modules, journal._replace(only_reads=False))
    regions, label_problems = erasure.erase()
    results = Results(_modules(read_node(find_users=False, with_sensors=False)), regions, label_problems)
    state.RECORD.update(lambda record: record_after(record, journal))
    jobs.write_wishes("ram", None)  # the notes on old pages
    notes.finish(final_record(erasure.journal, results, notes.now()))
