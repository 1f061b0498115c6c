"""Carries out the steps that write the node's record."""

from __future__ import annotations

from ..adapters import state
from ..model.record import Record
from ..planner.namespaces.actions import NoteRemovals, RecordLayout
from . import evidence


def note_removals(action: NoteRemovals) -> None:
    state.RECORD.update(lambda record: record._replace(**action._asdict()))


def record_layout(action: RecordLayout) -> None:
    """The run's work is done, so the notes on unfinished work go, and so does the evidence."""
    evidence.forget_all()
    in_service = {applied.namespace for applied in action.applied}
    unzeroed = tuple(uuid for uuid in state.RECORD.read().unzeroed if uuid not in in_service)
    state.RECORD.write(Record(**action._asdict(), unzeroed=unzeroed))
