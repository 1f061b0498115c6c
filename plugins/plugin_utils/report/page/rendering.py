"""The fleet as one HTML page that needs no other file."""

from __future__ import annotations

import base64
import hashlib
from collections import Counter
from typing import NamedTuple, Sequence

from markupsafe import Markup

from .....validation.common.text import printable_lines
from ....module_utils.contracts.checks import STATUSES
from ..history.changes import ChangeGroup, Changes, group_changes
from ..history.records import History, examples_of
from ..outcomes.fleet import Fleet, Group
from ..outcomes.outcome import HOST_VERDICTS
from ..templating import asset, render
from ..text import counted
from .firmware_levels import Level, firmware_levels
from .meanings import meaning_of, meanings_in
from .node_rows import NodeRows
from .packing import BLOCK_NODES, script_data

MOST_BYTES = 9_900_000
_MOST_GROUPS = 100  # of each list; a node's own row has all that concerns it
_MOST_RUNS = 100
_CLOSING_TAGS = 100
_SCRIPTS = ("nodes.js", "address.js", "copying.js", "page.js")


class _Filter(NamedTuple):
    """A set of nodes that the reader can choose."""

    key: str  # stands in the page's address, so it means the same in the next report
    title: str
    section: str
    hosts: Sequence[str]


def render_page(fleet: Fleet, history: History, changes: Changes) -> str:
    all_changes = changes.all
    rows = NodeRows(fleet, history, all_changes)
    change_groups, levels = group_changes(all_changes), firmware_levels(fleet.outcomes)
    filters = [
        *map(_of_cause, fleet.groups[:_MOST_GROUPS]),
        *map(_of_change, change_groups[:_MOST_GROUPS]),
        *map(_of_level, levels[:_MOST_GROUPS]),
    ]
    filters = [each for each in filters if any(host in fleet.groups_of for host in each.hosts)]
    tags_of: dict[str, list[int]] = {}
    for number, each in enumerate(filters):
        for host in each.hosts:
            tags_of.setdefault(host, []).append(number)
    plain_rows = rows.plain_html()
    index = {
        **rows.index(tags_of),
        "tags": [printable_lines(each.key) for each in filters],
        "absent": [printable_lines(host) for host in (*fleet.left_out, *fleet.not_reached)],
        "blockNodes": BLOCK_NODES,
    }
    script = "".join(map(asset, _SCRIPTS))
    frame = render(
        "page.html.j2",
        fleet=fleet,
        headline=_headline(fleet, index["attention"], changes),
        changes=changes,
        change_groups=change_groups,
        levels=levels,
        meanings=meanings_in(fleet),
        runs=history.runs[: -_MOST_RUNS - 1 : -1],
        filters=filters,
        columns=rows.columns,
        plain_rows=plain_rows,
        other_rows=rows.rows[rows.plain_count :],
        mark_counts=Counter(mark for outcome in fleet.outcomes for mark in outcome.hardware.marks),
        index=Markup(script_data(index)),
        style=asset("page.css") + asset("bench.css"),
        script=Markup(script),
        script_hash="sha256-" + base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        most=_MOST_GROUPS,
        statuses=STATUSES,
        verdicts=HOST_VERDICTS,
        cause_filter=_of_cause,
        change_filter=_of_change,
        level_filter=_of_level,
        examples_of=examples_of,
        meaning_of=meaning_of,
    )
    before, end = printable_lines(frame).rsplit("</body>", 1)
    blocks = rows.packed_details(MOST_BYTES - len(before.encode()) - _CLOSING_TAGS)
    return f'{before}<script type="application/json" id="details">{script_data(blocks)}</script>\n</body>{end}'


def _of_cause(group: Group) -> _Filter:
    cause = group.cause
    title = f"{cause.title} ({cause.kind})" if cause.check else cause.title
    return _Filter(":".join(filter(None, cause)), title, "Causes", group.hosts)


def _of_change(group: ChangeGroup) -> _Filter:
    return _Filter(f"change:{group.kind}:{group.subject}".rstrip(":"), group.title, "What changed", group.hosts)


def _of_level(level: Level) -> _Filter:
    return _Filter(f"firmware:{level.kind}:{level.version}", level.title, "Firmware", level.hosts)


def _headline(fleet: Fleet, troubled: int, changes: Changes) -> str:
    """It never says that all is well while an earlier failure stands, or a part of the play was not reached."""
    headline = _of_this_run(fleet, troubled)
    if elsewhere := {each.host for each in changes.standing}.difference(fleet.groups_of):
        headline += f"; {counted(len(elsewhere), 'other node')} failed earlier"
    if fleet.not_reached:
        headline += f"; {len(fleet.not_reached):,} not reached"
    return headline


def _of_this_run(fleet: Fleet, troubled: int) -> str:
    total = len(fleet.outcomes)
    if total == 1:
        fine = "has not drifted" if fleet.is_drift_report else "is certified"
        return f"{fleet.outcomes[0].host} {'needs attention' if troubled else fine}"
    if not troubled:
        return f"None of {total:,} nodes has drifted" if fleet.is_drift_report else f"All {total:,} nodes are certified"
    return f"{troubled:,} of {total:,} nodes {'needs' if troubled == 1 else 'need'} attention"
