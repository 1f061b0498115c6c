"""pmem-bench's command line."""

from __future__ import annotations

import argparse
import math
import os
import resource
import signal
import sys
from contextlib import suppress
from typing import Sequence

from ...plugins.module_utils.adapters import fio_engines
from ...plugins.module_utils.adapters.reader import read_topology
from ...plugins.module_utils.adapters.state import node_lock
from ...plugins.module_utils.base.errors import NodeError
from ...plugins.module_utils.commands.reading import read_node
from ...plugins.module_utils.contracts.benchmark import FORMAT, PROFILES, RESULTS_JSON, SUITES, Results
from ...plugins.module_utils.contracts.exit_statuses import INCOMPLETE, INTERRUPTED, WRONG_USAGE
from ...plugins.module_utils.layout.values import words
from ...plugins.module_utils.model.node import Node
from ..common.surroundings import has_dram_as_pmem
from ..common.text import printable, timestamp
from . import probe, profiles, results, runner, suites
from .hardware import read_processor
from .summary import summarise
from .workspaces import ScratchRefused, find_workspaces, region_indexes

_LOCK_SECONDS = 10


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parse(arguments)
    # With PMEM_IS_PMEM_FORCE and its like, libpmem reports the page cache's speed or leaves out its flushes.
    for name in [name for name in os.environ if name.startswith(("PMEM_", "FIO_PMEM_"))]:
        del os.environ[name]
    signal.signal(signal.SIGHUP, signal.SIG_IGN)  # a dropped connection doesn't end the run
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    try:
        if not read_topology(has_ndctl=False)[1]:
            raise NodeError("this machine has no persistent memory. `make demo` shows daxready on an emulated node.")
        if os.geteuid():
            raise NodeError("it needs root, to read the modules and to see who uses a device. Run it with sudo.")
        with node_lock(_LOCK_SECONDS):
            return _benchmark(options)
    except (ScratchRefused, NodeError, OSError) as error:
        _say(f"pmem-bench: {error}")
        return WRONG_USAGE if isinstance(error, ScratchRefused) else INCOMPLETE
    except KeyboardInterrupt:
        kept = os.path.exists(os.path.join(options.output, RESULTS_JSON))
        _say(f"pmem-bench: interrupted.{f' What was measured is in {options.output}' if kept else ''}")
        return INTERRUPTED


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="pmem-bench",
        description="Repeats the published persistent-memory experiments on this node, in scratch files that vanish.",
        allow_abbrev=False,
    )
    parser.add_argument(
        "--profile",
        choices=PROFILES,
        default="quick",
        help="quick: about a minute (default); full: the published parameters, for hours; tiny: only to try it out",
    )
    parser.add_argument("--suites", type=_suites, default=SUITES, metavar="NAME,...", help=", ".join(SUITES))
    parser.add_argument(
        "--scratch", action="append", default=[], metavar="NAME", help="a devdax whose contents may be OVERWRITTEN"
    )
    parser.add_argument("--seconds", type=_seconds, help="the time for each measurement, instead of the profile's")
    parser.add_argument(
        "--output",
        default=os.path.join("reports", f"benchmark-{timestamp().replace(':', '')}"),
        metavar="DIR",
        help="where the results and fio's jobs go (default: reports/benchmark-TIME)",
    )
    options = parser.parse_args(arguments)
    try:
        options.scratch = list(words(options.scratch))
    except ValueError as error:
        parser.error(f"--scratch: {error}")
    if os.path.exists(os.path.join(options.output, RESULTS_JSON)):
        parser.error(f"{options.output} already holds results; name another directory")
    return options


def _suites(text: str) -> list[str]:
    names = {name.lower() for name in words(text)}
    if not names:
        raise argparse.ArgumentTypeError(f"name one or more of {', '.join(SUITES)}")
    if names - set(SUITES):
        raise argparse.ArgumentTypeError(f"{min(names - set(SUITES))!r} is not one of {', '.join(SUITES)}")
    return [suite for suite in SUITES if suite in names]


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if math.isfinite(float(text)) and 0.01 <= float(text) <= 86400:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds from 0.01 to 86400")


def _say(text: str, descriptor: int = 2) -> None:
    """Unbuffered, and never fatal: the terminal may be gone. A name's control characters are spelt out."""
    shown = "\n".join(map(printable, text.split("\n")))
    with suppress(OSError):
        os.write(descriptor, f"{shown}\n".encode())


def _benchmark(options: argparse.Namespace) -> int:
    node = read_node(find_users=False)
    if "ndctl" not in node.host.tools:
        raise NodeError("ndctl is not installed.")
    if node.unknown:
        raise NodeError(f"the node can't be read: {'; '.join(node.unknown)}")
    profile = profiles.BY_NAME[options.profile]
    if options.seconds:
        ramp = min(profile.ramp_seconds, options.seconds / 4)
        profile = profile._replace(fio_seconds=options.seconds, probe_seconds=options.seconds, ramp_seconds=ramp)
    workspaces, passed_over = find_workspaces(node, options.scratch)
    fio = fio_engines.read() if fio_engines.are_needed(options.suites) else fio_engines.Fio()
    bench = suites.Bench(
        profile,
        read_processor(),
        workspaces,
        sorted(region_indexes(node).values()),
        fio.engines,
        probe.methods(),
        node.host.memory_available,
    )
    points, skipped = suites.plan(bench, options.suites)
    document = _new_results(options, node, bench, fio.version)
    document["not_measured"] = [skip.as_entry() for skip in skipped]
    document["passed_over"] = passed_over
    # Each thread has a file of its own, on each workspace.
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    runner.run(points, profile, document, options.output, _say)
    _say("\n".join([*summarise(document), f"The results are in {options.output}"]), sys.stdout.fileno())
    failed = not document["measurements"] or any(skip["failed"] for skip in document["not_measured"])
    return INCOMPLETE if failed else 0


def _new_results(options: argparse.Namespace, node: Node, bench: suites.Bench, fio: str | None) -> Results:
    return {
        "format": FORMAT,
        "host": node.host.name,
        "started": timestamp(),
        "emulated": results.is_emulated(node, has_dram_as_pmem()),
        "options": {
            "profile": options.profile,
            "suites": options.suites,
            "scratch": options.scratch,
            "seconds": options.seconds,
        },
        "hardware": results.describe_hardware(node, bench.processor, region_indexes(node)),
        "versions": {"kernel": node.host.kernel, "fio": fio},
        "measurements": [],
        "not_measured": [],
        "passed_over": [],
        "state": "running",
        "progress": {"done": 0, "total": 0, "seconds_left": 0},
        "updated": timestamp(),
        "figures": [],
        "published": [],
    }
