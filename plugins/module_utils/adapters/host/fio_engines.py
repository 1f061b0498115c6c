"""fio and its engines, which some distributions package apart: which of them load, and installing the rest."""

from __future__ import annotations

from typing import NamedTuple, Sequence

from ...base.commands import attempt, find_tool, run
from ...base.errors import NodeError
from ...contracts.benchmark_suites import DESCRIPTIONS
from . import packages

ENGINES = ("psync", "libpmem", "dev-dax")


class Fio(NamedTuple):
    version: str | None = None
    engines: tuple[str, ...] = ()


def are_needed(suites: Sequence[str]) -> bool:
    return any(suite in DESCRIPTIONS and DESCRIPTIONS[suite].uses_fio for suite in suites)


def read() -> Fio:
    if not find_tool("fio"):
        return Fio()
    listed = attempt(["fio", "--enghelp"]).stdout.split()
    # An engine in a library of its own may be left out of that list.
    engines = tuple(engine for engine in ENGINES if engine in listed or _loads(engine))
    return Fio(run(["fio", "--version"]).strip(), engines)


def _loads(engine: str) -> bool:
    said = attempt(["fio", f"--enghelp={engine}"])
    return "has no options" in said.stdout + said.stderr


def install_missing() -> tuple[bool, list[str]]:
    """Whether anything was installed, and what went wrong. The suites that don't need fio can still run."""
    manager = packages.find_manager()
    before = present = read()
    try:
        if not present.version:
            packages.install(["fio"])
            present = read()
        if manager and manager.fio_engine_prefix and present.engines != ENGINES:
            missing = [engine for engine in ENGINES if engine not in present.engines]
            packages.install([manager.fio_engine_prefix + engine for engine in missing])
            present = read()
    except NodeError as error:
        return present != before, [f"fio, or an engine of it, could not be installed: {error}"]
    return present != before, []
