"""After the reboot, or when the test is abandoned: check what survived, and remove the test patterns."""

from __future__ import annotations

from functools import partial
from typing import Iterator, Sequence

from ....plugins.module_utils.contracts.checks import Result
from ..facts import Facts
from . import notes, scratch_devices, scratch_files, snapshot, timer
from .attempts import outcome_of
from .notes import Notes, Scratch, Trial


def look(trial: Trial, scratch: Sequence[Scratch], facts: Facts, seconds: float) -> Iterator[tuple[str, Result]]:
    by_seed = {each.seed: each for each in scratch}
    yield from snapshot.compare(trial.before, facts)
    for seed, title in trial.seeds.items():
        if seed in by_seed:
            yield title, outcome_of(partial(_judge, by_seed[seed], facts, seconds), title, seconds)
        else:
            yield (
                title,
                Result("error", "no-pattern", "the record of its test pattern is lost", "Run acceptance.yml again."),
            )


def clear_away(known: Notes, facts: Facts, seconds: float) -> list[tuple[str, Result]]:
    """Keeps the patterns of a trial that hasn't been looked at. Returns a warning for each that had to be left."""
    notes.write(known)  # first: a pattern that is cleared and then looked for would count as lost
    awaited = known.trial.seeds if known.trial and known.trial.found is None else {}
    kept, warnings = [], []
    for scratch in known.scratch:
        if scratch.seed in awaited:
            kept.append(scratch)
        elif trouble := outcome_of(partial(_clear, scratch, facts, seconds), scratch.title, seconds):
            kept.append(scratch)
            warnings.append((scratch.title, _left_behind(scratch, trouble)))
    _remember(Notes(known.trial, kept))
    return warnings


def end_trial() -> None:
    _remember(notes.read()._replace(trial=None))


def _remember(known: Notes) -> None:
    if not (known.trial or known.scratch):
        timer.remove()  # before the notes: once they are gone, no later run would remove it
    notes.write(known)


def _judge(scratch: Scratch, facts: Facts, seconds: float) -> Result:
    if scratch.file_id:
        return scratch_files.judge(scratch, facts)
    return scratch_devices.judge(scratch, facts.node, seconds)


def _clear(scratch: Scratch, facts: Facts, seconds: float) -> None:
    if _went_with_its_namespace(scratch, facts):
        return
    if scratch.file_id:
        scratch_files.clear(scratch, facts)
    else:
        scratch_devices.clear(scratch, facts.node, seconds)


def _went_with_its_namespace(scratch: Scratch, facts: Facts) -> bool:
    """A namespace whose region is not visible now may still come back."""
    node = facts.node
    is_in_sight = not node.unknown and any(region.key == scratch.region and region.enabled for region in node.regions)
    return is_in_sight and not snapshot.find_namespace(scratch.namespace, node)


def _left_behind(scratch: Scratch, trouble: Result) -> Result:
    what = f"the file {scratch_files.name_of(scratch)}" if scratch.file_id else "the test pattern"
    remedy = f"{trouble.remedy} The next playbook that certifies the node, or an hourly timer, then removes it."
    return Result("warn", "scratch-left", f"{what} is not removed yet ({trouble.summary})", remedy)
