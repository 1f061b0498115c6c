"""Plans what the node's record is to say: a note before any removal, and the layout at the end."""

from __future__ import annotations

from typing import Sequence

from ..matching.binding import Binding
from ..matching.numbering import Numbering
from ..model.contents import looks_new
from ..model.identity import lasting_id
from ..model.node import Namespace, Region
from ..model.record import NOTHING_DECLARED, Applied, KnownRegion
from .draft import Draft
from .namespaces.actions import Destroy, NoteRemovals, RecordLayout
from .plan import Stage, Step


def require_layout(draft: Draft) -> None:
    """Safety rule 12. A file of variables that Ansible didn't load would otherwise mean the default layout."""
    record, declared = draft.node.record, draft.layout.declared
    recorded = record.declared or {}
    # After retire.yml, and a teardown by release 1.1.0, the record has none of the node's regions.
    has_regions = any(known.key == region.key for known in record.regions for region in draft.node.regions)
    if recorded == NOTHING_DECLARED and (record.is_torn_down or not has_regions):
        return
    lacking = [name for name in recorded if name not in declared and (name == "pmem_namespaces" or not declared)]
    if lacking:
        found = f"This node was set up with {' and '.join(lacking)}, which this run doesn't have."
        remedy = (
            "Check that Ansible loads the file with the variables: it must have the name of the host or its group. If "
            "they are lost, export.yml writes them again."
        )
        draft.refuse("layout-missing", found, remedy)


def note_removals(draft: Draft, stage: Stage, numbering: Numbering, wanted: Sequence[Binding]) -> None:
    """Puts the note first in the stage."""
    destroyed = [s.action for s in draft.steps if s.stage == stage and isinstance(s.action, Destroy)]
    removing = {lasting_id(d.region, d.namespace): d.permit.consent for d in destroyed if d.permit.consent}
    # Erasing a label-less namespace takes its UUID first.
    label_less = [d for d in destroyed if d.region.labels != "present"]
    removing.update({d.region.key: d.permit.consent for d in label_less if d.permit.consent})
    record = draft.node.record
    if not removing.items() <= record.removing.items():
        adopted = _adopted([w for w in wanted if not w.guessed])
        # It also takes the mark, which may be all that gives the region its index.
        regions = {known.key: known for known in record.regions}
        for w in wanted:
            if w.region.key in removing and w.region.labels != "present":
                known = KnownRegion(w.region.key, numbering.indexes[w.region.dev], w.region.socket, (w.name,))
                regions.setdefault(known.key, known)
        note = NoteRemovals({**record.removing, **removing}, {**record.adopted, **adopted}, tuple(regions.values()))
        draft.steps.insert(0, Step(stage, note, draft.estimated))


def record_layout(draft: Draft, numbering: Numbering, present: Sequence[Binding]) -> None:
    record, layout = draft.node.record, draft.layout
    known = [
        KnownRegion(r.key, numbering.indexes[r.dev], r.socket, tuple(sorted(w.name for w in present if w.region == r)))
        for r in draft.node.regions
    ]
    away = {name for region in numbering.missing for name in region.names}
    adopted = {**{name: uuid for name, uuid in record.adopted.items() if name in away}, **_adopted(present)}
    # A region that holds something keeps its index, or consent could reach the wrong one.
    held = {r.key for r in draft.node.regions for n in r.namespaces if not _is_gone(draft, r, n)}
    if layout.teardown:
        known = [region for region in known if region.key in held]
    elif numbering.missing:  # a new, empty one may be the replacement, which gets the index once that is given up
        known = [r for r in known if r.names or r.key in held or any(r.key == old.key for old in record.regions)]
    regions = tuple(sorted((*numbering.missing, *known), key=lambda region: region.key))
    declared = NOTHING_DECLARED if layout.teardown else layout.declared
    applied = _applied(draft, bool(numbering.missing), present)
    # What a teardown leaves of a declared layout is still not to be planned without one.
    is_torn_down = layout.teardown and (not applied or not record.declared or record.is_torn_down)
    wanted = RecordLayout(declared, regions, adopted, applied, is_torn_down)
    is_recorded = wanted == (record.declared, record.regions, record.adopted, record.applied, record.is_torn_down)
    destroys = any(step.action.effects().destroys for step in draft.steps)
    if not is_recorded or record.has_unfinished_work or destroys:
        draft.add("filesystems", wanted)


def _is_gone(draft: Draft, region: Region, namespace: Namespace) -> bool:
    return namespace.dev in draft.removed or looks_new(region, namespace)


def _adopted(wanted: Sequence[Binding]) -> dict[str, str]:
    return {w.name: w.namespace.uuid for w in wanted if w.namespace and w.namespace.uuid and w.namespace.name != w.name}


def _applied(draft: Draft, some_are_away: bool, present: Sequence[Binding]) -> tuple[Applied, ...]:
    """What was applied to a namespace that is no longer declared, or is out of sight, is remembered too."""
    node = draft.node
    existing = {
        lasting_id(region, n) for region in node.regions for n in region.namespaces if n.dev not in draft.removed
    }
    declared = {lasting_id(w.region, w.namespace) for w in present if w.namespace and not w.namespace.planned}
    names = {w.name for w in present}
    remembered = [
        applied
        for applied in node.record.applied
        if applied.name not in names and applied.namespace not in declared
        if applied.namespace in existing or some_are_away
    ]
    return tuple(sorted([*draft.applied, *remembered], key=lambda applied: applied.name))
