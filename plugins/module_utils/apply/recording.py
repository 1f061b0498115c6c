"""Carries out the steps that write the node's record."""

from __future__ import annotations

from ..adapters import state
from ..model.node import Node
from ..model.record import Record, without_extent
from ..planner.namespaces.actions import NoteRemovals, RecordLayout
from . import evidence


def note_removals(action: NoteRemovals) -> None:
    state.RECORD.update(lambda record: record._replace(removing=action.removing, adopted=action.adopted))


def record_layout(action: RecordLayout, node: Node) -> None:
    """The run's work is done, so the notes on unfinished work go, and so does the evidence."""

    def recorded(record: Record) -> Record:
        released = record.released
        for region in node.regions:
            for namespace in region.namespaces:
                start = namespace.start or 0
                released = without_extent(released, region.key, start, start + namespace.size)
        return Record(
            action.declared,
            action.regions,
            action.adopted,
            released,
            applied=action.applied,
            is_torn_down=action.is_torn_down,
        )

    evidence.forget_all()
    state.RECORD.update(recorded)
