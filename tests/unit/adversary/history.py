"""The life of one node: runs, faults and meddling, with the oracle looking on.

A failing history that Hypothesis prints can be replayed by making the same calls on a History.
"""

import pickle
import re
from collections import Counter
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from adversary.inventory import LAYOUTS, Operator, as_advised
from adversary.meddler import Meddler, pick
from adversary.oracle import Oracle
from support.binding import Result
from support.simulated_memory import Killed, Unwatched
from support.simulated_node import RECORD, SimulatedNode

_REGIONS = {
    "labelled": {},
    "uninitialised": {"labels": "uninitialised"},
    "label-less": {"labels": "unsupported"},
    "virtio": {"virtio": True},
}
KEEP, NO_CONSENT = ("keep",), ("none",)


class BrokenPromise(AssertionError):
    pass


class Rehearsal(NamedTuple):
    start: bytes  # the node beforehand, pickled
    result: Result
    layout: list
    pauses: int
    tools_run: list
    looks: list


def _new_node(regions, identity=0):
    return SimulatedNode(*(_REGIONS[kind] for kind in regions), identity=identity)


@lru_cache(maxsize=None)
def _strangers_record(release, regions):
    """From a node of the same kind that has had a namespace removed, and then another layout."""
    node = _new_node(regions, identity=1)
    for layout in ("default", "application"):
        release.run_playbook(node, {"pmem_namespaces": LAYOUTS[layout], "pmem_allow_destroy": "all"}, False)
        release.run_playbook(node, {"pmem_namespaces": LAYOUTS[layout], "pmem_allow_destroy": "all"}, True)
    release.run_playbook(node, {"pmem_namespaces": LAYOUTS["half" if "labelled" in regions else "default"]})
    return node.files.get(RECORD, "")


def _layout_of(node, request):
    """RAM that is no longer declared lasts until the next boot, which a power cut brings forward."""
    """What an interrupted run and an undisturbed one must agree on in the end."""
    return sorted(
        (
            node.banks.index(node.bank_of(label)),
            label.name,
            label.size,
            node.info(label).mode,
            label.enabled,
            label.is_online and (not label.name or request.entry_named(label.name) is not None),
        )
        for label in node.all_labels()
    )


def _devices_of(node):
    return {(label.dev, label.incarnation) for label in node.visible_labels() if label.enabled}


class History:
    def __init__(self, release, regions, layout, counts_writes=True, only="", tally=None):
        """`only` is a regular expression for the complaints that count."""
        self.release, self.regions, self.only = release, regions, only
        self.tally = Counter() if tally is None else tally
        self.node = _new_node(regions)
        self.node.can_count_writes = counts_writes
        self.oracle = Oracle(self.node, self.tally)
        self.operator = Operator(self.node, layout)
        self.meddler = Meddler(self.node, self.oracle, self._strangers_record)
        self.log = []

    def _strangers_record(self):
        record = _strangers_record(self.release, self.regions)
        self.release.node = self.node
        return record

    def meddle(self, *moves):
        for name, *arguments in moves:
            self.log.append(f"  by hand: {name} {arguments}")
            getattr(self.meddler, name)(*arguments)

    def run(self, edit=KEEP, consent=NO_CONSENT):
        request = self.operator.request(edit, consent)
        self._require_convergence(request, self._run(request))

    def run_with_meddling(self, edit, consent, moment, move):
        request, rehearsal = self._prepare(edit, consent)
        chosen = pick(range(rehearsal.pauses), moment)
        moments = count()

        def pause():
            if [next(moments)] == chosen:
                self.log.append(f"    meanwhile: {move}")
                self.tally["meddled runs"] += 1
                with self.oracle.others_acting():
                    self.meddle(move)

        self._run(request, pause, was_left_alone=not chosen)

    def run_with_fault(self, edit, consent, fault, resume=True):
        """A fault is its kind, the tool that it strikes (by name or by number), and which of that tool's moments."""
        request, rehearsal = self._prepare(edit, consent)
        self.node.clear_faults()
        self._arm(rehearsal, *fault)
        result = self._run(request, has_fault=True)
        if fault[0] == "power cut" and result.outcome == "killed":
            self.node.reboot(is_clean=False)
            self.oracle.mounts.power_cut()
            rehearsal = self._rehearse(request, rehearsal.start, after_reboot=True)
        if resume and (result.calls > 1 or result.outcome == "killed" or fault[0] == "fail to read"):
            self._resume(request, rehearsal)

    def rehearse(self, edit, consent):
        return self._prepare(edit, consent)[1]

    def _prepare(self, edit, consent):
        """A refused run has no moment at which to strike, so here the operator adds the consent that it asks for."""
        request = self.operator.request(edit, consent)
        rehearsal = self._rehearse(request)
        advised = as_advised(request, rehearsal.result.message)
        return (request, rehearsal) if advised == request else (advised, self._rehearse(advised))

    def _arm(self, rehearsal, kind, which_tool, which_moment):
        node = self.node
        tools = rehearsal.looks if kind == "fail to read" else rehearsal.tools_run
        for tool in [which_tool] if isinstance(which_tool, str) else pick(dict.fromkeys(tools), which_tool):
            (moment,) = pick([number for number, other in enumerate(tools, start=1) if other == tool], which_moment)
            self.log.append(f"  {kind}: {tool}, at moment {moment} of {len(tools)}")
            if kind in ("kill", "power cut"):
                node.kill_at = moment
            elif kind == "fail":
                node.fail_at = moment
            elif kind == "fail to read":
                node.fail_look_at = moment
            else:
                node.broken_tool = tool

    def _resume(self, request, rehearsal):
        result = self._run(request, is_resuming=True)
        if rehearsal.result.outcome != "ok" or (result.outcome == "refused" and self.oracle.data.may_ask_for_consent()):
            return
        if result.outcome != "ok":
            self.oracle.complain("resume", "undisturbed, the run would have succeeded; the next one did not finish it")
        elif _layout_of(self.node, request) != rehearsal.layout:
            self.oracle.complain("resume", f"undisturbed, the run would have ended with {rehearsal.layout}")
        self._raise_complaints()
        self.tally["resumed runs"] += bool(result.done)
        self._require_convergence(request, result)

    def _rehearse(self, request, start=None, after_reboot=False):
        """The same run on a copy of the node, with nothing in its way."""
        if not start:
            self.node.watcher = Unwatched()
            start = pickle.dumps(self.node)
            self.node.watcher = self.oracle.data
        copy = pickle.loads(start)
        if after_reboot:
            copy.reboot(is_clean=False)
        copy.clear_faults()
        pauses = []
        result = self.release.run_playbook(copy, request.variables(), request.teardown, lambda: pauses.append(None))
        return Rehearsal(start, result, _layout_of(copy, request), len(pauses), copy.tools_run, copy.looks)

    def _run(self, request, pause=lambda: None, has_fault=False, was_left_alone=True, is_resuming=False):
        node = self.node
        before, devices_before = node.fingerprint(), _devices_of(node)
        self.meddler.keep_copy_of_record()
        self.log.append(f"{request}")
        self.oracle.begin(request, is_resuming)

        def between_steps():
            self.oracle.boot.judge()
            pause()

        try:
            result = self.release.run_playbook(node, request.variables(), request.teardown, between_steps)
        except Killed:
            result = Result("killed")
        self.log += [*(f"    {step}" for step in result.done), f"  {result.outcome} {result.message}"]
        failed_twice = has_fault and node.failures > 1 and node.broken_tool in (None, "mount")
        node.clear_faults()
        self.oracle.end(result, result.outcome != "killed" and not failed_twice, was_left_alone and not has_fault)
        if result.outcome == "refused" and result.calls == 1 and node.fingerprint() != before:
            self.oracle.complain("refuse first", "the first plan was refused, and the node changed")
        if was_left_alone and not has_fault:
            self._require_no_surprise(result, devices_before)
        self.operator.hear(request, result)
        self.tally[f"runs that ended: {result.outcome}"] += 1
        self._raise_complaints()
        return result

    def _require_no_surprise(self, result, devices_before):
        """Every obstacle on this node can be seen beforehand, except what a new or newly enabled device holds."""
        if result.outcome == "error":
            self.oracle.complain("refuse first", "no command failed and nobody meddled, and the run ended in an error")
        if result.outcome == "refused" and result.done and _devices_of(self.node) <= devices_before:
            self.oracle.complain("refuse first", "the run made changes, and was then refused for what was there before")

    def _require_convergence(self, request, result):
        if result.outcome != "ok" or result.calls == 1:
            return
        before = self.node.fingerprint()
        again = self._run(request)
        if again.outcome != "ok" or again.done or self.node.fingerprint() != before:
            self.oracle.complain("converge", "the run succeeded, and a second one was refused or changed something")
        self._raise_complaints()

    def _raise_complaints(self):
        broken = [complaint for complaint in dict.fromkeys(self.oracle.complaints) if re.match(self.only, complaint)]
        self.oracle.complaints.clear()
        if broken:
            raise BrokenPromise("\n".join([*broken, "", *self.log]))
