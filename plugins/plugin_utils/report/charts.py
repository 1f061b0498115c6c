"""One node's benchmark results, drawn as the published experiments draw theirs."""

from __future__ import annotations

from collections import defaultdict
from html import escape
from typing import Any, Callable, Iterator, Mapping, Sequence

from ...module_utils.base.units import format_size
from ...module_utils.contracts.benchmark import regions_by_index
from . import charts_svg

Row = Mapping[str, Any]
Rows = Sequence[Row]

STYLE = """
.bench h4 { margin: 1.2rem 0 .3rem; padding-bottom: .15rem; border-bottom: 1px solid #d9dee5; font-size: 1em; }
.bench h4 span { margin-left: .5em; font-weight: 400; color: #566272; }
.bench p, .bench ul { margin: .3rem 0; overflow-wrap: anywhere; }
.bench .caution { padding: .3rem .6rem; border-left: 3px solid #805c00; background: #fdf3d0; }
.bench .aside { color: #566272; font-size: .9em; }
.bench .charts {
  display: grid; grid-template-columns: repeat(auto-fill, minmax(min(20rem, 100%), 1fr)); gap: .6rem 1.6rem;
}
.bench figure { margin: 0; break-inside: avoid; }
.bench figcaption { font-size: .9em; font-weight: 600; }
.bench svg { display: block; width: 100%; }
.bench text { font-size: 10.5px; fill: #566272; }
.bench .value { font-weight: 600; fill: #1b2430; }
.bench .end { text-anchor: end; }
.bench .mid { text-anchor: middle; }
.bench .grid { stroke: #e2e6eb; }
.bench rect { fill: currentColor; }
.bench .line, .bench .dots { fill: none; stroke: currentColor; stroke-width: 1.8; stroke-linejoin: round; }
.bench .dots { stroke-width: 6; stroke-linecap: round; }
.bench :is(.s1, .s3, .s5, .s7) .line { stroke-dasharray: 5 3; }
.bench .legend { display: flex; flex-wrap: wrap; gap: 0 .9em; margin: 0; font-size: .85em; }
.bench .legend i { display: inline-block; width: 1.3em; margin: 0 .35em .25em 0; border-top: 3px solid; }
.bench .legend i:is(.s1, .s3, .s5, .s7) { border-top-style: dotted; }
.bench .s0 { color: #0072b2; }
.bench .s1 { color: #d55e00; }
.bench .s2 { color: #009e73; }
.bench .s3 { color: #1b2430; }
.bench .s4 { color: #cc79a7; }
.bench .s5 { color: #b58900; }
.bench .s6 { color: #56b4e9; }
.bench .s7 { color: #7b2fa3; }
"""


def node_section(result: dict[str, Any]) -> str:
    """Results that can't be drawn give a sentence, so that one node doesn't cost the fleet its report."""
    try:
        body = "".join(_section(result))
    except (ArithmeticError, AttributeError, KeyError, TypeError, ValueError) as error:
        body = _paragraph("caution", f"The benchmark's results can't be drawn: {error!r}")
    return f'<section class="bench">{body}</section>'


def _section(result: Row) -> Iterator[str]:
    hardware = result["hardware"]
    yield _paragraph(
        "aside",
        f"Benchmark of {result['started']}, profile {result['options']['profile']}: {hardware['cpu']}, "
        f"{hardware['cores']} cores, hyper-threading {hardware['hyper_threading']}, governor {hardware['governor']}.",
    )
    places = (f"region {index} is ndctl's {region['dev']}" for index, region in regions_by_index(hardware).items())
    yield _paragraph("aside", f"Regions have their index from the inventory: {', '.join(places)}.")
    if result["emulated"]:
        yield _paragraph("caution", "Emulated memory: these are not hardware figures.")
    elif result["options"]["profile"] == "tiny":
        yield _paragraph("caution", "The tiny profile fits in the CPU's cache: these are not the memory's figures.")
    if result["state"] != "finished":
        yield _paragraph("caution", "The benchmark was interrupted. This is what it had measured.")
    mark = " (emulated)" if result["emulated"] else ""
    for suite, (subject, draw) in _SUITES.items():
        rows, gaps, published = (
            [entry for entry in result[key] if entry["suite"] == suite]
            for key in ("measurements", "not_measured", "published")
        )
        if rows or gaps:
            yield f"<h4>{suite}<span>{subject}{mark}</span></h4>"
            yield f'<div class="charts">{"".join(draw(rows))}</div>' if rows else ""
        for entry in published:
            yield _paragraph("aside", f"Published for such hardware: {entry['text']}. This node: {entry['measured']}.")
        for gap in gaps:
            text = f"Not measured: {gap['series']}. {gap['reason']} {gap['remedy']}"
            yield _paragraph("caution" if gap["failed"] else "aside", text)


def _paragraph(kind: str, text: str) -> str:
    return f'<p class="{kind}">{escape(text)}</p>'


def _where(rows: Rows, operation: str) -> Rows:
    return [row for row in rows if row["operation"] == operation]


def _series(row: Row) -> str:
    return str(row["series"])


def _lines(title: str, rows: Rows, across: str, figure: str, name: Callable[[Row], str] = _series) -> str:
    series: dict[str, dict[int, float]] = defaultdict(dict)
    for row in rows:
        if row[figure] is not None:
            series[name(row)][row[across]] = row[figure]
    if not series:
        return ""
    if len({x for points in series.values() for x in points}) == 1:  # as on a node with one core a socket
        return charts_svg.bars(title, {key: max(points.values()) for key, points in series.items()})
    axis, label = ("threads", str) if across == "threads" else ("block size", format_size)
    return charts_svg.lines(title, series, axis, label, logarithmic=figure == "p99_ns")


def _bars(title: str, rows: Rows, figure: str) -> str:
    return charts_svg.bars(title, {_series(row): row[figure] for row in rows}) if rows else ""


def _io_modes(rows: Rows) -> Iterator[str]:
    for operation in ("read", "write"):
        yield _lines(f"Random {operation}s, IOPS", _where(rows, operation), "threads", "iops")
    yield _lines("Random reads, p99 in ns", _where(rows, "read"), "threads", "p99_ns")


def _block_size(rows: Rows) -> Iterator[str]:
    rows = sorted(rows, key=lambda row: row["block"])
    for title, figure in (("IOPS", "iops"), ("GiB/s", "gib_s"), ("p99 in ns", "p99_ns")):
        yield _lines(title, rows, "threads", figure, lambda row: format_size(row["block"]))


def _huge_pages(rows: Rows) -> Iterator[str]:
    yield _lines("Random 4 KiB reads, GB/s", rows, "threads", "gb_s")
    times = [
        {**row, "series": f"{row['series']}, {mode}", "cpu": row[f"{mode}_seconds"]}
        for row in rows
        for mode in ("user", "system")
    ]
    yield _lines("CPU time, seconds", times, "threads", "cpu")


def _first_touch(rows: Rows) -> Iterator[str]:
    for operation in ("write", "read"):
        yield _lines(f"Streaming {operation}, GB/s", _where(rows, operation), "block", "gb_s")


def _flush(rows: Rows) -> Iterator[str]:
    yield _lines("Random persistent writes, GB/s", _where(rows, "write"), "block", "gb_s")
    yield _lines("Random persistent writes, p99 in ns", _where(rows, "write"), "block", "p99_ns")
    yield _lines("Ring buffer, GB/s", _where(rows, "ring"), "block", "gb_s")


def _log_sync(rows: Rows) -> Iterator[str]:
    files = {"overwrite": "fixed-size file", "append": "growing file"}
    named = [{**row, "series": f"{row['series']}, {files[row['operation']]}"} for row in rows]
    yield _bars("Writes a second", named, "iops")
    yield _bars("p99 in ns", named, "p99_ns")


def _numa(rows: Rows) -> Iterator[str]:
    for operation in ("read", "write"):
        yield _bars(f"Sequential {operation}s, GB/s", _where(rows, operation), "gb_s")


def _media(rows: Rows) -> Iterator[str]:
    for operation in ("read", "write"):
        yield _lines(f"Sequential {operation}s, GB/s", _where(rows, operation), "threads", "gb_s")
    for operation in ("random load", "sequential load", "store and flush"):
        yield _bars(f"{operation.capitalize()}, mean in ns", _where(rows, operation), "mean_ns")


_SUITES = {
    "io-modes": ("4 KiB I/O in each mode", _io_modes),
    "block-size": ("random reads on all sockets", _block_size),
    "huge-pages": ("2 MiB against 4 KiB mappings", _huge_pages),
    "first-touch": ("one pass over new memory", _first_touch),
    "flush": ("ways to make a store persistent", _flush),
    "log-sync": ("8 KiB log writes", _log_sync),
    "numa": ("every CPU node against every region", _numa),
    "media": ("latency and bandwidth, beside DRAM", _media),
}
