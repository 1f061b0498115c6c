"""The steps of `pmem-validate --acceptance`, and what any later run does about a test that was abandoned."""

from __future__ import annotations

import json
import os
import sys
import time
from contextlib import suppress

from ....plugins.module_utils.base.errors import NodeError
from ....plugins.module_utils.base.files import BOOT_ID, read_attribute
from ....plugins.module_utils.contracts.acceptance import Answer, State
from ....plugins.module_utils.contracts.checks import NODE, Result
from ....plugins.module_utils.contracts.exit_statuses import INCOMPLETE
from ....plugins.module_utils.operations.locking import locked
from ..facts import Facts, gather
from ..options import Options
from ..result import Finding, unprivileged
from . import boot, notes, settling, storing, verdict
from .notes import Notes, Trial

_KEPT_SECONDS = 7 * 24 * 3600  # a test that isn't finished by then is given up
_LOCK_SECONDS = 600
_STORING_STEPS = ("store", "store-deferred")


def run(options: Options) -> int:
    """Every step but `verify`, which is part of a certificate."""
    try:
        if os.geteuid():
            raise NodeError("--acceptance needs root")
        if options.acceptance == "tidy":
            wait_for_boot(options)
        with locked("acceptance", _LOCK_SECONDS):
            answer = _take_step(options)
    except (NodeError, OSError) as error:
        print(f"pmem-validate: {error}", file=sys.stderr)
        return INCOMPLETE
    print(json.dumps(answer), flush=True)
    return INCOMPLETE if answer["state"] == "refused" else 0


def wait_for_boot(options: Options) -> None:
    """Before the node is read."""
    with suppress(NodeError):  # `findings` reports it
        trial = _current_trial(notes.read())
        if trial and _has_rebooted(trial) and trial.found is None:
            boot.wait_for(trial.before, options.timeout)


def findings(facts: Facts, options: Options) -> list[Finding]:
    """Before the other checks, which write to a scratch devdax too. Only `verify` has any."""
    if options.acceptance:
        return verdict.as_findings(_verify(facts, options))
    if not options.passive and facts.privileged and notes.exist():
        for message in _clear_abandoned(facts, options):
            print(f"pmem-validate: {message}", file=sys.stderr)
    return []


def _take_step(options: Options) -> Answer:
    before = notes.read()
    trial = _current_trial(before)
    if not _has_work(options, trial, before):
        return {"state": _state_of(trial), "changed": False, "messages": []}

    facts = gather(options)
    kept = _looked_at(trial, before, facts, options) if options.acceptance == "tidy" else None
    messages = _as_messages(settling.clear_away(before._replace(trial=kept), facts, options.timeout))
    if options.acceptance in _STORING_STEPS:
        try:
            storing.store(facts, options, notes.read().scratch, options.acceptance == "store-deferred")
        except (storing.Refused, NodeError) as error:
            settling.clear_away(notes.read(), facts, options.timeout)
            reasons = error.reasons if isinstance(error, storing.Refused) else [f"{error}."]
            return {"state": "refused", "changed": notes.read() != before, "messages": reasons}
    after = notes.read()
    return {"state": _state_of(after.trial), "changed": after != before, "messages": messages}


def _has_work(options: Options, trial: Trial | None, known: Notes) -> bool:
    if options.acceptance == "tidy":
        return trial is None or _has_rebooted(trial) or any(each.seed not in trial.seeds for each in known.scratch)
    if options.acceptance in _STORING_STEPS:
        return not _has_rebooted(trial)
    return options.acceptance == "discard"


def _verify(facts: Facts, options: Options) -> list[tuple[str, Result]]:
    if not facts.privileged:
        return [(NODE, unprivileged("read the test patterns").result)]
    try:
        known = notes.read()
        trial = _looked_at(_current_trial(known), known, facts, options)
        results = list(verdict.results_of(trial, facts, options))
        # What was found is stored until the scratch is gone, so that a run that is killed here loses no finding.
        is_postponed = trial is not None and _has_rebooted(trial) and trial.found is None
        known = known._replace(trial=trial if _has_rebooted(trial) else None)
        results += settling.clear_away(known, facts, options.timeout)
        if known.trial and not is_postponed:
            settling.end_trial()
    except (NodeError, OSError) as error:
        return [(NODE, Result("error", "io-error", str(error), "Fix that, and run acceptance.yml again."))]
    return results


def _clear_abandoned(facts: Facts, options: Options) -> list[str]:
    """Called when another playbook runs. A test that was to reboot the node, and hasn't yet, is abandoned then."""
    try:
        known = notes.read()
        trial = _looked_at(_current_trial(known), known, facts, options)
        kept = trial if trial and (trial.deferred or _has_rebooted(trial)) else None
        return _as_messages(settling.clear_away(known._replace(trial=kept), facts, options.timeout))
    except (NodeError, OSError) as error:
        return [str(error)]


def _looked_at(trial: Trial | None, known: Notes, facts: Facts, options: Options) -> Trial | None:
    """Only the first check after the reboot counts: a mount that is fixed later did not come back by itself."""
    if not trial or trial.found is not None or not _has_rebooted(trial):
        return trial
    if facts.node.unknown or boot.is_too_early(trial.before, facts.node):
        return trial
    return trial._replace(found=list(settling.look(trial, known.scratch, facts, options.timeout)))


def _current_trial(known: Notes) -> Trial | None:
    return known.trial if known.trial and time.time() - known.trial.stored_at < _KEPT_SECONDS else None


def _has_rebooted(trial: Trial | None) -> bool:
    return trial is not None and read_attribute(BOOT_ID) not in (trial.boot_id, None)


def _state_of(trial: Trial | None) -> State:
    if trial is None:
        return "idle"
    return "rebooted" if _has_rebooted(trial) else "stored"


def _as_messages(warnings: list[tuple[str, Result]]) -> list[str]:
    return [f"{title}: {result.summary}. {result.remedy}" for title, result in warnings]
