"""The page's table of nodes: as data for its script, and its first nodes also as plain HTML."""

from __future__ import annotations

from functools import lru_cache
from typing import Any, Iterator, Mapping, NamedTuple, Sequence

from .....validation.common.text import printable_lines
from ..charts import section as charts
from ..history.changes import Change
from ..history.records import History
from ..host_files import file_stem
from ..outcomes.fleet import Fleet, worst_statuses
from ..outcomes.outcome import Outcome, in_words
from ..text import shorten
from . import node_details
from .markup import SIGNS, badge, text
from .packing import BLOCK_NODES, Table, pack

_PLAIN_BYTES = 600_000  # for readers without scripts, such as a CI server's viewer
_ROOM_FOR_A_NODE = 850  # charts give way first, so that every node can have its findings
_NO_CHARTS = '<p class="quiet">This page has no room for more charts. The results are in the folder benchmarks.</p>'


class Row(NamedTuple):
    outcome: Outcome
    heading: str
    marks: str
    cells: str
    changes: Sequence[Change]
    needs_attention: bool


class NodeRows:
    def __init__(self, fleet: Fleet, history: History, changes: Sequence[Change]) -> None:
        self._fleet, self._history = fleet, history
        self.columns = fleet.columns
        changes_of: dict[str, list[Change]] = {}
        for change in changes:
            changes_of.setdefault(change.host, []).append(change)
        rows = [self._row(outcome, changes_of.get(outcome.host, ())) for outcome in fleet.outcomes]
        self.rows = sorted(rows, key=lambda row: not row.needs_attention)
        self.plain_count = 0

    def _row(self, outcome: Outcome, changes: Sequence[Change]) -> Row:
        is_fine = outcome.verdict in ("certified", "ok")
        has_standing = any(change.kind == "standing" for change in changes)
        marks = "".join(f' <span class="mark">{mark.label}</span>' for mark in outcome.hardware.marks)
        if has_standing:
            marks += ' <span class="mark standing">earlier failure</span>'
        heading = "An earlier failure was not checked again" if is_fine and has_standing else self._heading(outcome)
        return Row(outcome, heading, marks, self._cells(outcome), changes, has_standing or not is_fine)

    def _heading(self, outcome: Outcome) -> str:
        verdict = in_words(outcome.verdict).capitalize()
        causes = self._fleet.groups_of[outcome.host]
        if not causes:
            return verdict
        cause = self._fleet.groups[causes[0]].cause
        if cause.kind == "warn":
            verdict += ", with a warning"
        if cause.check or cause.kind == "unmeasured":
            return f"{verdict} \N{MIDDLE DOT} {cause.title}"
        is_stop = cause.kind == outcome.verdict and cause.code
        return f"{verdict} \N{MIDDLE DOT} {shorten(cause.code, 60)}" if is_stop else verdict

    def _cells(self, outcome: Outcome) -> str:
        cells = f"<td>{badge(outcome.verdict)}</td>"
        if outcome.checks:
            statuses = worst_statuses(outcome)
            return cells + "".join(_cell(column, statuses.get(column)) for column in self.columns)
        if self.columns:
            cells += f'<td class="stopped" colspan="{len(self.columns)}">{text(shorten(outcome.reason, 120))}</td>'
        return cells

    def _details(self, row: Row, with_charts: bool = True) -> Iterator[str]:
        outcome = row.outcome
        yield from node_details.findings(outcome, row.changes)
        yield from node_details.inventory(outcome, self._history.nodes[outcome.host], self._history.runs)
        if outcome.benchmark:
            yield printable_lines(charts.node_section(outcome.benchmark)) if with_charts else _NO_CHARTS
        yield from node_details.footer(outcome)

    def plain_html(self) -> str:
        """The first nodes. The script builds rows of the same form."""
        html, heading, width = "", None, len(self.columns) + 2
        for row in self.rows:
            if len(html) > _PLAIN_BYTES:
                break
            if row.heading != heading:
                heading = row.heading
                cell = f'<th scope="rowgroup" colspan="{width}">{text(heading)}</th>'
                html += f'<tbody class="section"><tr>{cell}</tr></tbody>\n'
            name, details = text(row.outcome.host), "".join(self._details(row))
            # A browser that runs scripts keeps what is in noscript as text, and so opens the page quickly.
            html += (
                f'<tbody class="node" id="node-{file_stem(row.outcome.host)}" data-name="{name}"><tr class="row">'
                f'<th scope="row"><button type="button">{name}</button>{row.marks}</th>{row.cells}</tr>'
                f'<tr class="details"><td colspan="{width}"><noscript>{details}</noscript></td></tr>'
                "</tbody>\n"
            )
            self.plain_count += 1
        return html

    def index(self, tags_of: Mapping[str, Sequence[int]]) -> dict[str, Any]:
        """All that the script needs to filter and to draw closed rows."""
        table, nodes = Table(), []
        for row in self.rows:
            host, stem = row.outcome.host, file_stem(row.outcome.host)
            shared = map(table.number, (row.outcome.verdict, printable_lines(row.heading), row.marks, row.cells))
            nodes.append([printable_lines(host), "" if stem == host else stem, *shared, *tags_of.get(host, ())])
        attention = sum(row.needs_attention for row in self.rows)
        return {"texts": table.texts, "nodes": nodes, "attention": attention, "plain": self.plain_count}

    def packed_details(self, room: int) -> list[str]:
        """For the nodes after the plain ones, as far as `room` bytes go. The worst come first."""
        blocks, with_charts = [], True
        for start in range(self.plain_count, len(self.rows), BLOCK_NODES):
            rows = self.rows[start : start + BLOCK_NODES]
            block = pack(self._details(row, with_charts) for row in rows)
            later = len(self.rows) - start - len(rows)
            if with_charts and len(block) + later * _ROOM_FOR_A_NODE > room and any(r.outcome.benchmark for r in rows):
                with_charts = False
                block = pack(self._details(row, with_charts) for row in rows)
            room -= len(block) + 3
            if room < 0:
                break
            blocks.append(block)
        return blocks


@lru_cache(maxsize=1024)
def _cell(column: str, status: str | None) -> str:
    if not status:
        return '<td class="cell"></td>'
    return f'<td class="cell {status}"><i role="img" title="{text(column)}: {status}">{SIGNS[status]}</i></td>'
