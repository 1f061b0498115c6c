"""What other operations see of an acceptance test that has not ended."""

from __future__ import annotations

from typing import Iterator

from ...base.errors import NodeError
from ...model.identity import lasting_id
from ...model.node import Node
from ...model.refusal import Refusal
from ...model.unfinished import Touch, Unfinished
from .notes import NOTES, Notes, Trial, keep

_CANCEL = "cancel the acceptance test, and remove its notes"


def read(node: Node) -> Iterator[Unfinished]:
    try:
        notes = NOTES.read()
    except NodeError as error:
        # Only root can read them, and only root can do them harm. Damaged ones must not stop the boot's jobs.
        if not isinstance(error.__cause__, PermissionError):
            damaged = Refusal("acceptance-unfinished", str(error), "")
            yield Unfinished("acceptance", damaged, frozenset({"scratch", "destroy"}), ending=_CANCEL)
        return
    if notes == Notes():
        return
    trial = notes.current_trial
    pending = trial if trial and trial.found is None else None
    has_rebooted = bool(pending and pending.has_rebooted(node))
    refusal = Refusal(
        "acceptance-unfinished",
        "An acceptance test has stored its patterns, and has not read them back yet.",
        f"{'Run' if has_rebooted else 'Reboot the node or cut its power, and run'} acceptance.yml to finish it. To "
        "cancel it, run `pmem-validate --acceptance discard` on the node.",
    )
    # Another playbook's reboot would pass for the power cut that the operator has in mind.
    awaits_operator = pending and pending.deferred and not has_rebooted
    yield Unfinished("acceptance", refusal, frozenset({"reboot"} if awaits_operator else ()), ending=_CANCEL)
    noted = {each.namespace for each in notes.scratch}
    noted.update(device.namespace for device in (notes.trial.before.devices if notes.trial else ()))
    for namespace in node.namespaces:
        identity = lasting_id(node.region_of(namespace), namespace)
        forbids: set[Touch] = {"mount"} if has_rebooted else set()  # it would seem to have come back by itself
        for pattern in notes.scratch:
            if pending and pattern.namespace == identity and pattern.seed in pending.seeds:
                forbids.update(("clear-errors",) if pattern.file_id else ("clear-errors", "scratch"))
        if identity in noted:
            ending = f"drop what the acceptance test has noted of {namespace.title}"
            yield Unfinished("acceptance", refusal, frozenset(forbids), namespace.dev, ending)


def give_up(work: Unfinished, node: Node) -> None:
    namespace = next((each for each in node.namespaces if each.dev == work.namespace), None)
    if not namespace:
        keep(Notes())
        return
    identity, (trial, patterns) = lasting_id(node.region_of(namespace), namespace), NOTES.read()
    keep(Notes(_without(trial, identity) if trial else None, tuple(p for p in patterns if p.namespace != identity)))


def _without(trial: Trial, namespace: str) -> Trial | None:
    """Whatever is made there next is new to the test, so acceptance.yml tests again."""
    before = trial.before
    titles = {mount.path for mount in before.mounts if mount.namespace == namespace}
    titles.update(device.title for device in before.devices if device.namespace == namespace)
    rest = before._replace(
        mounts=[mount for mount in before.mounts if mount.namespace != namespace],
        devices=[device for device in before.devices if device.namespace != namespace],
        set_ups=[each for each in before.set_ups if each.identity != namespace],
    )
    seeds = {seed: title for seed, title in trial.seeds.items() if title not in titles}
    found = trial.found and [(title, result) for title, result in trial.found if title not in titles]
    return trial._replace(seeds=seeds, before=rest, found=found) if rest.devices else None
